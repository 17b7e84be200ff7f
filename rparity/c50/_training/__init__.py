"""The stages of a fit, from the cases to the finished classifiers."""
