"""Training, inside the worker."""
