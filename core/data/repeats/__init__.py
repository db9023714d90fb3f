"""Find the rows that repeat others: exactly, nearly, with another answer, or from the test data."""
