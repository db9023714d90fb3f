"""The job that finds likely wrong labels, and the review of what it has found."""
