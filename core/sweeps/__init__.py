"""Sweeps: many runs from one config, chosen by Optuna and run by the queue."""
