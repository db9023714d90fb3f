"""Read files, normalise rows to examples, encode them to tokens, and audit the result."""
