"""Run folders and their control: start, abort, resume."""
