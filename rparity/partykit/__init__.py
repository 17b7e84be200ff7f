"""R's package partykit: conditional inference trees."""

from rparity.partykit._control import CtreeControl, ctree_control
from rparity.partykit._fit import ctree
from rparity.partykit._model import ConstParty

__all__ = ["ConstParty", "CtreeControl", "ctree", "ctree_control"]
