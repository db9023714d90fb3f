"""Base against tuned, on rows that training did not see."""
