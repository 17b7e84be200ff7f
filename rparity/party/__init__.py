"""R's package party: conditional inference trees and forests."""

from rparity._core.conditional.survival import SurvivalCurve
from rparity.party._classes import BinaryTree
from rparity.party._controls import TreeControl, ctree_control
from rparity.party._fit import ctree
from rparity.party._forest.controls import (
    ForestControl,
    cforest_classical,
    cforest_control,
    cforest_unbiased,
)
from rparity.party._forest.fit import cforest
from rparity.party._forest.model import RandomForest
from rparity.party._nodes import TreeNode

__all__ = [
    "BinaryTree",
    "ForestControl",
    "RandomForest",
    "SurvivalCurve",
    "TreeControl",
    "TreeNode",
    "cforest",
    "cforest_classical",
    "cforest_control",
    "cforest_unbiased",
    "ctree",
    "ctree_control",
]
