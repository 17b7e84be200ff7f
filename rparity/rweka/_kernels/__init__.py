"""Growing, pruning and using the trees of Quinlan (1986), ID3, and (1993), C4.5."""
