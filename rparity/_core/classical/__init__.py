"""What several packages share of classical statistics: tests' results, and summaries."""
