"""One module for each recipe."""
