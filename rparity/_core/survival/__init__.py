"""Risk sets and Kaplan-Meier curves."""
