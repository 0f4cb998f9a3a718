"""What a model file may hold of scikit-learn's, besides what skops itself trusts.

That is scikit-learn's public estimators and losses, arrays, ufuncs and plain containers. A file can
have any of these names called with arguments of its own, so none may run code or reach files.
"""

_BY_MODULE = {
    "builtins": "frozenset object range",
    "functools": "partial",
    "numpy": "dtype floating integer max mean median min number",
    "scipy._lib.array_api_compat.numpy._aliases": "asarray",
    "scipy.interpolate._bsplines": "BSpline _BSpline",
    "scipy.sparse._csc": "csc_array csc_matrix",
    "scipy.sparse._csr": "csr_array csr_matrix",
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "sklearn.cluster._bisect_k_means": "_BisectingTree",
    "sklearn.cluster._kmeans": "_kmeans_single_elkan _kmeans_single_lloyd",
    "sklearn.compose._column_transformer": "_RemainderColsList make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "sklearn.feature_selection._mutual_info": "mutual_info_classif",
    "sklearn.feature_selection._univariate_selection": "chi2 f_classif",
    "sklearn.gaussian_process._gpc": "_BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels": """CompoundKernel ConstantKernel DotProduct ExpSineSquared
        Exponentiation Matern PairwiseKernel Product RBF RationalQuadratic Sum WhiteKernel""",
    "sklearn.impute._iterative": "IterativeImputer _ImputerTriplet",
    "sklearn.metrics._classification": """accuracy_score balanced_accuracy_score brier_score_loss
        cohen_kappa_score d2_brier_score d2_log_loss_score f1_score fbeta_score jaccard_score
        log_loss matthews_corrcoef precision_score recall_score""",
    "sklearn.metrics._dist_metrics": """BrayCurtisDistance64 CanberraDistance64 ChebyshevDistance64
        DiceDistance64 EuclideanDistance64 HammingDistance64 HaversineDistance64 JaccardDistance64
        MahalanobisDistance64 ManhattanDistance64 MinkowskiDistance64 RogersTanimotoDistance64
        RussellRaoDistance64 SEuclideanDistance64 SokalMichenerDistance64 SokalSneathDistance64""",
    "sklearn.metrics._ranking": "average_precision_score roc_auc_score top_k_accuracy_score",
    "sklearn.metrics._scorer": "_CurveScorer _MultimetricScorer _PassthroughScorer _Scorer",
    "sklearn.model_selection._search_successive_halving": """HalvingGridSearchCV
        HalvingRandomSearchCV""",
    "sklearn.model_selection._split": """KFold LeaveOneOut LeavePOut PredefinedSplit RepeatedKFold
        RepeatedStratifiedKFold ShuffleSplit StratifiedKFold StratifiedShuffleSplit
        TimeSeriesSplit""",
    "sklearn.multiclass": "_ConstantPredictor",
    "sklearn.neighbors._ball_tree": "BallTree",
    "sklearn.neighbors._kd_tree": "KDTree",
    "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "sklearn.tree._tree": "Tree",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
    "sklearn.utils.validation": "check_array",
}

TRUSTED_TYPES = tuple(
    f"{module}.{name}" for module, names in _BY_MODULE.items() for name in names.split()
)
