"""How work is run: compiled kernels, threads, progress, interruption and files."""
