"""What R prints of a model, and C5.0's own files."""
