"""R's package party: conditional inference trees."""

from rparity._core.conditional.survival import SurvivalCurve
from rparity.party._classes import BinaryTree
from rparity.party._controls import TreeControl, ctree_control
from rparity.party._fit import ctree
from rparity.party._nodes import TreeNode

__all__ = ["BinaryTree", "SurvivalCurve", "TreeControl", "TreeNode", "ctree", "ctree_control"]
