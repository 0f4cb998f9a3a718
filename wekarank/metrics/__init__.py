"""The figures of lists, and Weka's summary of a first model. Nothing here needs Java."""
