"""party's `cforest`."""
