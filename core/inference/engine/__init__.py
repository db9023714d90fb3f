"""Continuous batching: rows join and leave at every step, and no token is computed twice or as padding."""
