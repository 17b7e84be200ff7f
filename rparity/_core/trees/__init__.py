"""What all trees share: their description, rules, SQL and pictures."""
