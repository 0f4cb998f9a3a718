"""Data files: one table of formats, and a reader for each."""
