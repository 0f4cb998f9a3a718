# The public names. lazy_loader reads this list too, and imports each on first use.

from ._classifier import EvolvedNetworkClassifier as EvolvedNetworkClassifier
from ._estimates import Estimates as Estimates
from ._estimates import estimate as estimate
from ._evolution import Evolution as Evolution
from ._evolution import evolve as evolve
from ._network import Network as Network
from ._network import load_network as load_network
from ._reading import read_responses as read_responses
from ._reading import read_unless_data_set as read_unless_data_set
from ._responses import Responses as Responses
from ._search import Settings as Settings
from ._trials import Run as Run
from ._trials import Trials as Trials
from ._trials import run_trials as run_trials
