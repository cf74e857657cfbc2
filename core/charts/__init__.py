"""Plotly figures that both the pages and the exported reports draw."""
