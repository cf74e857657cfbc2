"""Lessons: files of steps, each of which asks for a prediction and has the engine answer it."""
