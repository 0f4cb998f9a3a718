"""Choosing a learner, the fitted cascade, its file and the scikit-learn adapter."""
