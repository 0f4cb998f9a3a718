"""ARFF, read as Weka reads it."""
