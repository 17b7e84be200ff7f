"""Growing, pruning and using one tree, by the methods of Quinlan (1993), C4.5."""
