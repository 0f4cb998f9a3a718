"""Whole jobs that end in reports: batches and the papers' replications."""
