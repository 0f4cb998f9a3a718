# The public names. lazy_loader reads this list too, and imports each on first use.

from ._estimates import Estimates as Estimates
from ._estimates import estimate as estimate
from ._estimator import EvolvedNetworkClassifier as EvolvedNetworkClassifier
from ._evolution import Evolution as Evolution
from ._evolution import Run as Run
from ._evolution import Trials as Trials
from ._evolution import evolve as evolve
from ._evolution import run_trials as run_trials
from ._genetic import Settings as Settings
from ._matrix_files import read_responses as read_responses
from ._matrix_files import read_unless_data_set as read_unless_data_set
from ._network import Network as Network
from ._network_file import load_network as load_network
from ._responses import Responses as Responses
