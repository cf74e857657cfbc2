"""Labelling a new site: how it differs, the steps that cover that, and the trial that does the job."""
