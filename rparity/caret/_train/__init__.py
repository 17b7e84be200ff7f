"""caret's `train`: tuning by resampling (Kuhn 2008, Journal of Statistical Software 28(5))."""
