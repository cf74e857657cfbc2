"""Trained models: kept, asked about new images, and packed for download."""
