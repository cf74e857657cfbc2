"""A run as a file: a page to read, or a bundle for another installation."""
