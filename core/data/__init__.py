"""Images with a label and a domain. Nothing here imports torch."""
