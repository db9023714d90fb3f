"""What is stored of a run: its folder, record, log and checkpoints, and the workspace that lists it."""
