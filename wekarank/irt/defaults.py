"""The choices and defaults that functions and commands share. `Settings` has a search's."""

MODELS = ("rasch", "2pl", "3pl")
FITNESSES = ("rasch", "accuracy")
MUTATIONS = ("adaptive", "decay", "fixed")

MODEL = "2pl"
RUNS = 5
SPLIT_PERCENTAGE = 70.0
