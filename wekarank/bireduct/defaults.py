"""The choices and defaults that the functions, the estimator, the command and reductions share."""

METHODS = ("psobr", "hsfsbr", "sfrifs")
SIMILARITIES = ("sim1", "sim2", "sim3")
RANKINGS = ("fitness", "compact", "balanced")

METHOD = "psobr"
SIMILARITY = "sim3"
EPSILON = 0.2
PARTICLES = ITERATIONS = 20
# These two are not the paper's, whose settings classify worse and can drop a whole class.
RANKING = "balanced"
LOCAL_SEARCH = True
