"""Causal graphs, what they imply, and their linear Gaussian simulation. Nothing here imports torch."""
