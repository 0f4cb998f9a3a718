"""What ``scripts/benchmark`` runs."""
