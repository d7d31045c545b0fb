"""What workers run. Each task is a generator, declared in overread.jobs.tasks."""
