"""The queue of runs, and the processes that carry them out."""
