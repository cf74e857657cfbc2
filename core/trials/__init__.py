"""The units of work. A trial's type imports no torch, and loads the code that does its work when asked."""
