"""The fitted ranker: its thresholds, reasons, file and scikit-learn shell."""
