"""Constrained decoding: a constraint becomes a grammar, by which llguidance masks each step's tokens."""
