"""Liu and Pan's comparison of bireduct methods."""
