"""The Dataset, and the ways in and out of it."""
