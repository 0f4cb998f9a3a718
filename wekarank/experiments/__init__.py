"""Evaluation, the result store and statistics."""
