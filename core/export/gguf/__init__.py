"""GGUF, for llama.cpp and Ollama."""

from core.export.gguf.steps import export

__all__ = ["export"]
