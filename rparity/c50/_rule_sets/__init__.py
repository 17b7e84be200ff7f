"""Rule sets: their conditions, their candidates and the choice among them."""
