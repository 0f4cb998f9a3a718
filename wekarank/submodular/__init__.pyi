# The public names. lazy_loader reads this list too, and imports each on first use.

from ._dataset_reduction import Reduction as Reduction
from ._dataset_reduction import reduce_dataset as reduce_dataset
from ._estimators import SubmodularSampler as SubmodularSampler
from ._estimators import SubmodularSelector as SubmodularSelector
from ._function import Function as Function
from ._selection import CHOICES as CHOICES
from ._selection import Selection as Selection
from ._selection import select_columns as select_columns
from ._selection import select_rows as select_rows
