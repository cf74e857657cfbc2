"""What surrounds the pages: the access check, the queue of page draws, served files and errors."""
