"""Corrections: answers from Evaluate and Predict that go into the next version of the data, and Retrain."""
