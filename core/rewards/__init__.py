"""Rewards for answers: built-in checks, a reward model, and the user's own functions."""
