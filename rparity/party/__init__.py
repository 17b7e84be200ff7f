"""R's package party: conditional inference trees."""

from rparity.party._control import TreeControl, ctree_control
from rparity.party._fit import ctree
from rparity.party._model import BinaryTree

__all__ = ["BinaryTree", "TreeControl", "ctree", "ctree_control"]
