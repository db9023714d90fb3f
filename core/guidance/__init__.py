"""What to expect of a run before Start, and what its curves say once it trains."""
