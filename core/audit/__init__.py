"""Looks for ways to get the class without looking at what matters. docs/audit.md explains them."""
