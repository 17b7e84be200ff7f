"""The forests of Breiman (2001), Machine Learning 45, 5-32, with every draw in R's order."""
