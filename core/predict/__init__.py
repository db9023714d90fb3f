"""The prediction job: a file in, and the same file out with a model's answer to each row."""
