"""Errors, progress, worker threads, atomic writes and versioned archives."""
