"""Prints the accuracy of scikit-learn's forest, given CSV rows, their folds, trees and cores."""

import sys

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict

file, folds, trees, cores = sys.argv[1:]
X = pd.read_csv(file)
y = X.pop("class")
forest = RandomForestClassifier(int(trees), n_jobs=int(cores), random_state=1)
split = PredefinedSplit(pd.read_csv(folds, usecols=["fold"]).fold)
print(100 * (cross_val_predict(forest, X, y, cv=split) == y).mean())
