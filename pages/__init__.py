"""The app's pages, a module or a folder each. They hold controls and layout, and the engine computes."""
