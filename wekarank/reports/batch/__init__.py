"""A batch's report, and its files for other programs."""
