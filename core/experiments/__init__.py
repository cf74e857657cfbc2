"""A spec becomes trials, and their results become a report."""
