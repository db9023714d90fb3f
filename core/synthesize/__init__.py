"""Make training data with a teacher model: `tuneboard synthesize`."""
