"""The launcher process and the worker that it supervises."""
