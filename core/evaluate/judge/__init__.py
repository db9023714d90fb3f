"""A judge model in an evaluation: what it is asked, whether it can be trusted, and what it then decides."""
