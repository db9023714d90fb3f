"""The dashboard. Internal: it lays out and wires, and what it calls lives in `core`."""
