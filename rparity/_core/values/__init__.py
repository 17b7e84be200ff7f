"""R's values: vectors, factors and tables, and their sums, orders and printed forms."""
