"""partykit's `cforest`."""
