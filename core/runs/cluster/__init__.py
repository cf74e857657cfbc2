"""Trials on a Dask cluster. Only this package imports `distributed`, which is an optional extra."""
