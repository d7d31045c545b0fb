"""The assistant at work: its loop over the operations, and the master's playbooks."""
