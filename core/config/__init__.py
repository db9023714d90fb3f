"""The options, declared once, and YAML in and out."""
