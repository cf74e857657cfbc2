"""The jobs that the command line and Python share. `public` holds what `import sda_lab` gives."""

from .jobs import DATA_OPTIONS, find_data, run, run_audit, run_labelling, run_model, run_review

__all__ = ["DATA_OPTIONS", "find_data", "run", "run_audit", "run_labelling", "run_model", "run_review"]
