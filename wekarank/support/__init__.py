"""Errors, progress, worker threads, atomic writes, versioned archives and the process."""
