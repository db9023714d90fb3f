"""Exporting a run's result, inside the worker."""
