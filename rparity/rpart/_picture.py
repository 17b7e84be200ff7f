"""The texts of a picture, in the words and number formats of rpart.plot."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rparity._core.arguments import whole_number
from rparity._core.errors import ArgumentError
from rparity._core.values.abbreviation import abbreviated
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_g, format_number, format_numbers
from rparity.rpart._kernels.layout import LEFT, RIGHT
from rparity.rpart._labels import levels_sent, short_levels
from rparity.rpart._nodes import Tree
from rparity.rpart._parts import Scale
from rparity.rpart._plot_options import PlotOptions

WITH_SHARE = 100
UNDER = "\n\n"  # what follows it in a node's text is written under the box

_LAST_EXTRA = {"anova": 1, "poisson": 2, "exp": 2, "class": 11}
_WITHOUT_CLASS = (5, 7, 11)
_ON_ONE_LINE = (6, 8, 10)  # these details leave room for the share beside them
_R_DIGITS = 7


def checked_extra(extra: Any, tree: Tree) -> int:
    """The code of what a node shows beside its fitted value."""
    if isinstance(extra, str) and extra.lower() == "auto":
        if tree.method == "class":
            return 106 if tree.class_count == 2 else 104
        return 101 if tree.has_rates else 100
    code, last = (
        whole_number("extra", int(extra) if extra is True else extra, 0),
        _LAST_EXTRA[tree.method],
    )
    if code >= 2 * WITH_SHARE or code % WITH_SHARE > last:
        raise ArgumentError(
            f"extra cannot be {extra} for method {tree.method!r}. "
            f"Choose from 0 to {last}, and add 100 for each node's share of the rows."
        )
    return code


def node_texts(tree: Tree, options: PlotOptions) -> list[str]:
    """For each node its fitted value, its details and its share of the rows."""
    extra, digits = checked_extra(options.extra, tree), options.digits or _R_DIGITS
    detail, joint = extra % WITH_SHARE, UNDER if options.under else "\n"
    if tree.method == "class":
        names = shortened(tree.levels, options.varlen)
        fitted = [names[int(code) - 1] for code in tree.fitted]
        details = _class_details(tree, detail, digits, options.xsep) if detail else []
        parts = [] if detail in _WITHOUT_CLASS else [fitted]
    else:
        details = _sizes(tree, detail, digits, options.xsep) if detail else []
        parts = [[short_number(value, digits) for value in tree.fitted]]
    parts += [details] if detail else []
    texts = [joint.join(own) for own in zip(*parts, strict=True)]
    if extra >= WITH_SHARE:
        if detail and (tree.method == "anova" or (options.under and detail in _ON_ONE_LINE)):
            joint = "  "
        elif len(parts) > 1 and tree.method == "class":
            joint = "\n"
        texts = [
            text + joint + share
            for text, share in zip(texts, percentages(tree, digits), strict=True)
        ]
    return [options.prefix + text + options.suffix for text in texts]


def plain_texts(tree: Tree, digits: int, use_n: bool) -> list[str]:
    """The same as R's `text.rpart` words them."""
    rows = tree.nodes["rows"]
    if tree.method == "class":
        fitted = [tree.levels[int(code) - 1] for code in tree.fitted]
        sizes = ["/".join(format_g(count, digits) for count in own) for own in tree.counts]
    else:
        fitted, last = [format_g(value, digits) for value in tree.fitted], tree.store.values[:, -1]
        starts = [f"{format_g(events, digits)}/" if tree.has_rates else "n=" for events in last]
        sizes = [f"{start}{count}" for start, count in zip(starts, rows, strict=True)]
    return list(map("\n".join, zip(fitted, sizes, strict=True))) if use_n else fitted


def percentages(tree: Tree, digits: int) -> list[str]:
    """Each node's share of the weight."""
    weights = tree.nodes["weight"]
    return [f"{share:.{max(0, abs(digits) - 2)}f}%" for share in 100 * weights / weights[0]]


def class_shares(tree: Tree, detail: int) -> Floats:
    """The probabilities that a detail shows: within each node or, from 9 on, among all rows."""
    weights = tree.nodes["weight"]
    shares = (
        tree.probabilities * (weights / weights[0])[:, None] if detail >= 9 else tree.probabilities
    )
    if detail == 8:
        return np.take_along_axis(shares, tree.fitted.astype(int)[:, None] - 1, axis=1)
    if detail in (4, 5, 9):
        return shares
    return shares[:, 1:2] if tree.class_count > 1 else 0 * shares


def _sizes(tree: Tree, detail: int, digits: int, separator: str | None) -> list[str]:
    if not tree.has_rates:
        return [f"n={rows}" for rows in tree.nodes["rows"]]
    pairs = zip(tree.store.values[:, 1], tree.nodes["rows"], strict=True)
    total = (separator or " / ") if detail == 1 else None
    return [
        short_number(events, digits) + (f"{total}{rows}" if total else "") for events, rows in pairs
    ]


def _class_details(tree: Tree, detail: int, digits: int, separator: str | None) -> list[str]:
    joint = (" / " if detail in (2, 3) else "  ") if separator is None else separator
    if detail == 1:
        return [joint.join(short_number(count, digits) for count in row) for row in tree.counts]
    if detail <= 3:
        weights = tree.nodes["weight"]
        right = tree.counts[np.arange(len(tree)), tree.fitted.astype(int) - 1]
        pairs = zip(right if detail == 2 else weights - right, weights, strict=True)
        return [format_number(part) + joint + format_number(whole) for part, whole in pairs]
    zero = "0" if detail in (4, 5, 9) else ""
    shares = class_shares(tree, detail)
    return [joint.join(f"{p:.{abs(digits)}f}".removeprefix(zero) for p in row) for row in shares]


def conditions(tree: Tree, scales: Sequence[Scale], options: PlotOptions) -> list[str]:
    """For each node, the condition that leads to it."""
    names, texts = split_names(tree, options.varlen), ["root"] * len(tree)
    scales = used_scales(tree, scales, options.roundint)
    for position in tree.inner:
        split = tree.primaries(position)[0]
        predictor, scale = tree.predictor_of(split), scales[split["column"]]
        for child, side in ((position + 1, LEFT), (tree.nodes["right"][position], RIGHT)):
            is_low, has_equals = split["low_side"] == side, True
            if predictor.levels is not None:
                levels = level_names(predictor.levels, options.faclen)
                joint = "" if options.faclen == 1 else options.facsep
                rest = joint.join(levels_sent(tree, split, side, levels))
            elif scale == "binary":
                rest = "0" if is_low else "1"
            else:
                cut = shown_cut(split["cut"], scale)
                number = short_number(cut, options.digits or _R_DIGITS)
                rest, has_equals = (options.lt if is_low else options.ge) + number, False
            is_clipped = options.type == 5 or (
                options.type >= 3 and side == RIGHT and options.clip_right_labs
            )
            if not is_clipped and not (options.clip_facs and predictor.levels is not None):
                rest = names[predictor.name] + options.eq * has_equals + rest
            texts[child] = options.split_prefix + rest + options.split_suffix
    return texts


def used_scales(tree: Tree, scales: Sequence[Scale], roundint: bool) -> Sequence[Scale]:
    """Without `roundint`, only a logical predictor's cuts are worded as whole numbers."""
    plain: list[Scale] = ["binary" if p.kind == "logical" else "any" for p in tree.predictors]
    return scales if roundint and scales else plain


def shown_cut(cut: float, scale: Scale) -> float:
    """The next whole number if the predictor had no others, or else nudged: 2.45 shows as 2.5."""
    return float(np.ceil(cut)) if scale != "any" else cut + 1e-10 * abs(cut)


def split_names(tree: Tree, varlen: int) -> dict[str, str]:
    """The short name of each predictor that is split, in the order of the nodes."""
    names = list(dict.fromkeys(tree.predictor_of(tree.primaries(p)[0]).name for p in tree.inner))
    return dict(zip(names, shortened(names, varlen), strict=True))


def level_names(levels: tuple[str, ...], faclen: int) -> tuple[str, ...]:
    """As `shortened`, but 1 gives letters."""
    return short_levels(levels, 1) if faclen == 1 else shortened(levels, faclen)


def shortened(names: Sequence[str], length: int) -> tuple[str, ...]:
    """In full for 0, abbreviated for more, and for less cut off as far as they stay distinct."""
    if length >= 0:
        return abbreviated(names, length) if length else tuple(names)
    while len({name[:-length] for name in names}) < len(set(names)):
        length -= 1
    return tuple(name[:-length] for name in names)


def short_number(value: float, digits: int) -> str:
    """Plain from 0.001 to 9999, and otherwise with an exponent that is a multiple of 3.

    With negative digits it is R's usual format.
    """
    if digits < 0:
        return format_number(value, -digits)
    exponent = 0
    if math.isfinite(value) and abs(value) > 1e-300 and not 0.001 <= abs(value) <= 9999:
        exponent = 3 * (math.floor(math.log10(abs(value))) // 3)
    text = format_numbers([value / 10.0**exponent], digits, scientific=False, missing="NaN")[0]
    return f"{text}e{exponent:+d}" if exponent else text
