"""Labelling a new site: how it differs, what bridges to it, and the trial that does the job."""
