"""Chapter 4 of Marques (2015), rebuilt beside the published figures."""
