"""The replications' tables and plots."""
