"""Augmentations: a catalogue, recipes made from it, and the kernels that apply them."""
