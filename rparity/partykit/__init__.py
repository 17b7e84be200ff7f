"""R's package partykit: conditional inference trees."""

from rparity.partykit._classes import ConstParty
from rparity.partykit._controls import CtreeControl, ctree_control
from rparity.partykit._fit import ctree

__all__ = ["ConstParty", "CtreeControl", "ctree", "ctree_control"]
