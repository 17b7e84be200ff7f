"""The arithmetic of least squares and of Fisher scoring, on bare arrays."""
