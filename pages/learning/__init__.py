"""Parts of the Start and Lessons pages."""
