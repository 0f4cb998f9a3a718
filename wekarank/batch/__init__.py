"""Batches: data sets × learners × runs, stored as they finish, and compared."""
