"""Planning an audit, and judging its scores."""
