"""The fast path: the stock gradient, computed without padding, repeated prefixes or a full tensor of logits."""
