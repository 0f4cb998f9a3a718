"""Rows of cells as people lay them out, in a CSV file or a sheet."""
