"""A run on a page: its state, its controls, and what it has found."""
