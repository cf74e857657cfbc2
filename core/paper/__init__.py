"""The paper's figure and tables: ours beside the published ones."""
