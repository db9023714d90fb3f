"""Everything that works without a browser. Internal: docs/architecture.md says what is public."""

__version__ = "0.1.0"
