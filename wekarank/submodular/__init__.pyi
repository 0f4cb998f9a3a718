# The public names. lazy_loader reads this list too, and imports each on first use.

from ._function import Function as Function
from ._reduction import Reduction as Reduction
from ._reduction import reduce_dataset as reduce_dataset
from ._selection import CHOICES as CHOICES
from ._selection import Selection as Selection
from ._selection import select_columns as select_columns
from ._selection import select_rows as select_rows
from ._transformer import SubmodularSampler as SubmodularSampler
from ._transformer import SubmodularSelector as SubmodularSelector
