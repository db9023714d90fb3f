"""Talking to a model: in a terminal, over OpenAI's API, and from the dashboard."""
