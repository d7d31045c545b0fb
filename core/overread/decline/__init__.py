"""Whether a tool does worse than it did, from labels that are late, partial or sampled."""
