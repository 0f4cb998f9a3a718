"""The cascade's loop, its metrics and list-length planning. Nothing here needs Java."""
