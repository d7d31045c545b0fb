"""The Audit page: plan, run and read an audit."""
