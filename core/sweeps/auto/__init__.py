"""`tuneboard auto`: a sweep that plans each trial from the times measured so far, within a time limit."""
