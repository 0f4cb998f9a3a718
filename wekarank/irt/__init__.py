"""Item response theory for classifiers, and the network that it evolves.

The method is from Cardoso, Francês and Alves, *AutoML baseado na Teoria de Resposta ao Item*.
Nothing here needs Java, but `wekarank.cross_validated_responses`, which asks a panel, does.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
