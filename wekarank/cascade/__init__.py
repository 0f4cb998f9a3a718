"""The cascade's loop, and all that it runs on: learners, methods, splits and reductions."""
