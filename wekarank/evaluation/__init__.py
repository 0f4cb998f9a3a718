"""Measuring methods on held-out rows: evaluate, plan, and IRT's panel of learners."""
