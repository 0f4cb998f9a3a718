# The public names. lazy_loader reads this list too, and imports each on first use.

from ._bireduct import Bireduct as Bireduct
from ._estimator import BireductSelector as BireductSelector
from ._find import find_bireduct as find_bireduct
from ._find import find_bireducts as find_bireducts
from ._vqnn import predict_vqnn as predict_vqnn
