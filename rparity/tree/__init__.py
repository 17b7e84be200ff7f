"""What all trees share: a view of nodes and splits, rules, layout and drawing.

The engines use it; users reach it through a model's `plot()` and `rules()`.
"""
