"""The source papers' experiments, each judged beside what was published."""
