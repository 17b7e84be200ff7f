"""Which terms may leave or join a model."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from rparity._core.errors import ArgumentError, listing
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.syntax import DOT, Expression, Formula
from rparity._core.formula.terms import Terms, expand_terms
from rparity._core.formula.update import term_expression, updated_terms


class Candidate(NamedTuple):
    """A term. It is the same term in whatever order its label has the variables."""

    label: str
    variables: frozenset[str]
    expression: Expression


def candidates_of(terms: Terms) -> list[Candidate]:
    """All the terms of a formula."""
    return [
        Candidate(":".join(term), frozenset(term), term_expression(term, terms.variables))
        for term in terms.terms
    ]


def in_scope(terms: Terms, scope: Any) -> list[Candidate]:
    """The terms of a formula in which the dot stands for the model's own `terms`."""
    return candidates_of(updated_terms(terms.formula, scope_formula(scope)))


def scope_formula(scope: Any) -> Formula:
    """A scope is a formula, or a model that stands for its own."""
    return scope._terms.formula if _is_model(scope) else parse_formula(scope)


def droppable(terms: Terms, lower: Collection[Candidate] = ()) -> list[Candidate]:
    """The terms beyond `lower` that are no part of another such term."""
    free = _beyond(candidates_of(terms), lower, "The lower scope has terms that the model lacks")
    return [one for one in free if not any(one.variables < other.variables for other in free)]


def addable(terms: Terms, upper: Collection[Candidate]) -> list[Candidate]:
    """The new terms of `upper` that need no other new term before them."""
    fault = "The upper scope must hold the whole model, as in '~ . + x', but it lacks"
    new = _beyond(upper, candidates_of(terms), fault)
    return [one for one in new if not any(other.variables < one.variables for other in new)]


def to_drop(terms: Terms, scope: Any) -> list[Candidate]:
    """The argument `scope` of drop1: nothing, a formula, or labels."""
    if scope is None:
        return droppable(terms)
    asked = in_scope(terms, scope) if _is_formula(scope) else _labelled(scope)
    own = {candidate.variables: candidate for candidate in candidates_of(terms)}
    _beyond(own.values(), asked, "scope has terms that the model lacks")
    return [own[candidate.variables] for candidate in asked]


def to_add(terms: Terms, scope: Any) -> list[Candidate]:
    """The argument `scope` of add1: a formula, or labels."""
    found = addable(terms, in_scope(terms, scope)) if _is_formula(scope) else _labelled(scope)
    if not found:
        raise ArgumentError("no terms in scope for adding to object; name some, as in '~ . + x'.")
    return found


def _is_formula(scope: Any) -> bool:
    return _is_model(scope) or (isinstance(scope, str) and "~" in scope)


def _is_model(scope: Any) -> bool:
    return isinstance(getattr(scope, "_terms", None), Terms)


def _labelled(scope: Any) -> list[Candidate]:
    labels = list(scope) if isinstance(scope, Iterable) and not isinstance(scope, str) else [scope]
    if not all(isinstance(label, str) for label in labels):
        raise ArgumentError(f"scope must be a formula or a list of terms, not {scope!r}.")
    formulas = (Formula(DOT, parse_formula(f"~ {label}").right) for label in labels)
    return [one for formula in formulas for one in candidates_of(expand_terms(formula, []))]


def _beyond(whole: Iterable[Candidate], part: Iterable[Candidate], fault: str) -> list[Candidate]:
    """The terms of `whole` that are not in `part`, all of which it must have."""
    remaining = {candidate.variables: candidate for candidate in whole}
    unique = {candidate.variables: candidate.label for candidate in part}
    if strangers := [label for key, label in unique.items() if remaining.pop(key, None) is None]:
        raise ArgumentError(f"{fault}: {listing(strangers)}.")
    return list(remaining.values())
