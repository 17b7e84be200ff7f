"""How work is run: compiled kernels, threads, progress and interruption."""
