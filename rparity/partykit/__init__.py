"""R's package partykit: conditional inference trees and forests."""

from rparity._core.conditional.outcomes import EmpiricalDistribution
from rparity._core.conditional.survival import SurvivalCurve
from rparity.partykit._as_party import as_party
from rparity.partykit._classes import ConstParty
from rparity.partykit._controls import CtreeControl, ctree_control
from rparity.partykit._fit import ctree
from rparity.partykit._forest.fit import cforest
from rparity.partykit._forest.model import Cforest
from rparity.partykit._nodes import PartyNode, PartySplit

__all__ = [
    "Cforest",
    "ConstParty",
    "CtreeControl",
    "EmpiricalDistribution",
    "PartyNode",
    "PartySplit",
    "SurvivalCurve",
    "as_party",
    "cforest",
    "ctree",
    "ctree_control",
]
