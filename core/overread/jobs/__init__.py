"""Worker processes, progress and cancellation."""
