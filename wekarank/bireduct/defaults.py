"""The defaults that the functions, the estimator, the command and reductions share."""

METHOD = "psobr"
SIMILARITY = "sim3"
EPSILON = 0.2
PARTICLES = ITERATIONS = 20
# These two are not the paper's, whose settings classify worse and can drop a whole class.
RANKING = "balanced"
LOCAL_SEARCH = True
