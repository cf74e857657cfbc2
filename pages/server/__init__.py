"""What surrounds the pages: the door, the queue of page draws, served files and errors."""
