"""Asking a model at an OpenAI-compatible endpoint, through the `openai` client."""
