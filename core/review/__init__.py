"""A person teaches the model, and then proves how right its table is. Nothing here imports torch."""
