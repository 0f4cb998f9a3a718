# The public names. lazy_loader reads this list too, and imports each on first use.

from . import bireduct as bireduct
from . import irt as irt
from . import submodular as submodular
from .bridge.jvm import configure_java as configure_java
from .bridge.wrappers import from_instances as from_instances
from .bridge.wrappers import to_instances as to_instances
from .data.attribute import Attribute as Attribute
from .data.dataset import Dataset as Dataset
from .data.generated import generate as generate
from .data.io.reading import read as read
from .data.io.reading import read_matching as read_matching
from .data.io.writing import write as write
from .experiments.evaluation import cross_validate as cross_validate
from .experiments.evaluation import evaluate as evaluate
from .experiments.planning import Plan as Plan
from .experiments.planning import plan as plan
from .experiments.responses import (
    cross_validated_responses as cross_validated_responses,
)
from .experiments.result import Evaluation as Evaluation
from .models.explanation import Explanation as Explanation
from .models.pipelines import rank as rank
from .models.ranker import CascadeRanker as CascadeRanker
from .models.ranker import load as load
from .models.scorers import coverage_scorer as coverage_scorer
from .models.scorers import k_accuracy_scorer as k_accuracy_scorer
from .models.scorers import k_precision_scorer as k_precision_scorer
from .models.scorers import k_recall_scorer as k_recall_scorer
from .models.scorers import mean_length_scorer as mean_length_scorer
from .models.sklearn_learner import OnFrame as OnFrame
from .models.weka_options import Weka as Weka
from .ranking.metrics import Metrics as Metrics
from .ranking.scoring import score_probabilities as score_probabilities
from .ranking.scoring import score_rankings as score_rankings
from .support.errors import HeapError as HeapError
from .support.errors import InputError as InputError
from .support.errors import JavaError as JavaError
from .support.errors import LearnerError as LearnerError
from .support.errors import RunError as RunError
from .support.errors import WekarankError as WekarankError
from .support.errors import WekarankWarning as WekarankWarning
from .support.version import __version__ as __version__
from .workflows.batch import run_batch as run_batch
from .workflows.batch import run_batch_file as run_batch_file
from .workflows.batch_report import load_batch as load_batch
from .workflows.batch_report import report_batch as report_batch
from .workflows.replications.bireduct import replicate_bireduct as replicate_bireduct
from .workflows.replications.irt import replicate_irt as replicate_irt
from .workflows.replications.submodular import (
    replicate_submodular as replicate_submodular,
)
from .workflows.replications.thesis import replicate_thesis as replicate_thesis
