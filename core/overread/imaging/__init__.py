"""Files to pixels. `files`, `series`, `limits` and `faults` need no decoder; the rest do, and run
in workers only."""
