"""Bartalis's word selection for logistic regression."""
