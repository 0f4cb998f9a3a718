"""Errors, flags, the run context, threads, atomic writes, archives, pickling and the process."""
