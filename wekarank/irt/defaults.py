"""The defaults that the functions and the commands share. Those of a search are in `Settings`."""

MODEL = "2pl"
RUNS = 5
SPLIT_PERCENTAGE = 70.0
