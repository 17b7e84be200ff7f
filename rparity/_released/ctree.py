"""The ctrees of party and partykit, as the first release pickled them."""

from typing import Any

from rparity._core.conditional.nodes import Cut, Node, Partition, Tests, packed
from rparity._core.conditional.parts import Inputs, Observed, described
from rparity.party import BinaryTree, TreeControl
from rparity.party._calls import PartyCall
from rparity.party._classes import PartyParameters
from rparity.partykit import ConstParty, CtreeControl
from rparity.partykit._classes import PartykitCall, PartykitParameters


def migrated_party(old: Any) -> BinaryTree:
    """The model of an old one's attributes."""
    control = TreeControl(**vars(old._control))
    fields, *rows = _parts(old)
    call = PartyCall(**_call_fields(old, "controls", control))
    return BinaryTree(call, PartyParameters(control=control, **fields), *rows)


def migrated_partykit(old: Any) -> ConstParty:
    """The model of an old one's attributes."""
    control = CtreeControl(**vars(old._control))
    fields, *rows = _parts(old)
    parameters = PartykitParameters(control=control, formula=old._formula, **fields)
    return ConstParty(PartykitCall(**_call_fields(old, "control", control)), parameters, *rows)


def _call_fields(old: Any, name: str, control: Any) -> dict[str, Any]:
    arguments = old._call.arguments
    return vars(old._call) | {"arguments": arguments | {name: arguments[name] and control}}


def _parts(old: Any) -> tuple[dict[str, Any], Observed, Inputs]:
    inputs = {variable.label: variable.vector for variable in old._inputs}
    responses = {variable.label: variable.vector for variable in old._responses}
    fields = described(old._replay, inputs, responses, old._weights)
    fields["tree"] = packed([_node(node) for node in old._nodes], len(inputs))
    fields["scores"] = old._call.arguments["scores"] or {}
    observed = Observed(tuple(responses.values()), old._weights, old._fitted, old._index)
    return fields, observed, Inputs(tuple(inputs.values()), old._rows)


def _node(old: Any) -> Node:
    splits = tuple(
        Cut(*split) if hasattr(split, "value") else Partition(*split) for split in old.splits
    )
    return Node(**vars(old) | {"tests": old.tests and Tests(*old.tests), "splits": splits})
