"""rpart.plot's rules: a line for each leaf, with its prediction and its conditions merged."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.arguments import (
    argument_names,
    choice,
    flag,
    refuse_unknown,
    strict,
    whole_number,
)
from rparity._core.errors import warn
from rparity._core.model.control import Control, setting
from rparity._core.results import Printout
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_numbers
from rparity._core.values.layout import pad, pad_together, text_width
from rparity.rpart import _picture
from rparity.rpart._fitted import FittedTree, checked_tree
from rparity.rpart._kernels.layout import LEFT, RIGHT
from rparity.rpart._nodes import Tree
from rparity.rpart._plot_options import text

_ALL_CLASSES = (4, 5, 9)
_COVER = "  cover"


@dataclass(frozen=True, kw_only=True)
class _Words(Control):
    """The arguments that R takes through its dots."""

    extra: Any = "auto"
    digits: int = setting(2, whole_number, -22, 22)
    varlen: int = setting(0, whole_number)
    faclen: int = setting(0, whole_number)
    facsep: str = setting(" or ", text)
    eq: str = setting(" is ", text)
    lt: str = setting(" <  ", text)
    ge: str = setting(" >= ", text)
    and_: str = setting(" & ", text)
    when: str = setting(" when ", text)
    because: str = setting(" because ", text)
    null_model: str = setting("null model", text)
    response_name: str | None = setting(None, text)


class _Range(NamedTuple):
    """What a path says of one predictor."""

    low: float = -math.inf
    high: float = math.inf
    levels: Sequence[int] = ()


class RpartRules(Printout):
    """The result of `rpart_rules`. It prints as in R, and `table` has its cells by leaf."""

    def __init__(
        self, table: pd.DataFrame, first_condition: int, style: str, words: _Words
    ) -> None:
        self.table = table
        self._first, self._style, self._words = first_condition, style, words

    def _text(self) -> str:
        if self._style != "wide" and self.table.iat[0, self._first] != self._words.null_model:
            return self._tall_text()
        columns = [pad_together([name, *cells], right=True) for name, cells in self.table.items()]
        return "\n".join(" " + " ".join(row) for row in zip(*columns, strict=True))

    def _conditions(self) -> list[str]:
        """Each rule's conditions, in columns of one width."""
        columns = list(self.table.items())[self._first :]
        padded = [
            pad_together(list(cells), right=True) for name, cells in columns if name != _COVER
        ]
        return [" ".join(row) for row in zip(*padded, strict=True)]

    def _tall_text(self) -> str:
        table, words, has_numbers = self.table, self._words, self.table.columns[0] == "nn"
        numbers = pad_together([f"[{n}] " * has_numbers for n in table.index])
        names, *_ = shown = list(table.items())[has_numbers : self._first - 1]
        columns = [pad_together(list(cells)) for _, cells in shown]
        starts = [
            f"{n}{names[0]}{words.eq}{' '.join(own)}"
            for n, *own in zip(numbers, *columns, strict=True)
        ]
        indent = text_width(starts[0]) + 1 if self._style == "tallw" else len(numbers[0]) + 4
        heading = [pad(shown[1][0], text_width(starts[0]), right=True)] if len(shown) > 1 else []
        paragraphs = []
        for start, (_, row) in zip(starts, table.iterrows(), strict=True):
            cover = f" with cover {row[_COVER].strip()}" if _COVER in row else ""
            lines: list[list[str]] = [[]]
            for cell in row.iloc[self._first : len(row) - bool(cover)]:
                lines.append([]) if cell == words.and_.strip() else lines[-1].extend(cell.split())
            indented = [" " * indent + " ".join(line) for line in lines]
            paragraphs.append("\n".join([start + cover + words.when.rstrip(), *indented]))
        return "\n".join([*heading, "\n\n".join(paragraphs)])


@strict
def rpart_rules(
    x: FittedTree,
    style: str = "wide",
    *,
    cover: bool = False,
    nn: bool = False,
    roundint: bool = True,
    clip_facs: bool = False,
    varorder: str | Sequence[str] | None = None,
    **words: Any,
) -> RpartRules:
    """A rule for each leaf, with its prediction, as R's `rpart.rules` words them for reading.

    Their cuts are rounded. For conditions that select a leaf's rows exactly, use `x.rules()`.

    Args:
        x: The result of `rpart`.
        style: "wide" has a line for each rule; "tall" and "tallw" have one for each condition.
        cover: Add each leaf's share of the rows.
        nn: Add each leaf's number.
        roundint: Round the cuts of predictors that had only whole numbers.
        clip_facs: Leave out the names of factors.
        varorder: The predictors that come first. The others follow by how many rules they are in.
        words: R's `extra`, `digits`, `varlen`, `faclen`, `facsep`, `eq`, `lt`, `ge`, `and_`,
            `when`, `null_model` and `response_name`.

    Returns:
        The rules, which print as in R.

    Examples:
        >>> from rparity import datasets, fit
        >>> rules = rpart_rules(fit("mpg ~ wt", datasets.mtcars(), maxdepth=1))
        >>> str(rules).splitlines()[1:]
        ['  18 when wt >= 2.4', '  29 when wt <  2.4']
    """
    refuse_unknown("rpart_rules", words, argument_names(_Words, rpart_rules))
    tree, chosen = checked_tree("rpart_rules", x)._tree, _Words(**words)
    style, digits = choice("style", style, ("wide", "tall", "tallw")), abs(chosen.digits) or 7
    leaves, columns = _predictions(x, chosen, digits)
    if flag("nn", nn):
        columns.insert(0, ("nn", list(map(str, tree.numbers[leaves]))))
    columns += [("", [chosen.when.strip()] * len(leaves))] if tree.inner else []
    first = len(columns)
    scales = _picture.used_scales(tree, x._scales, flag("roundint", roundint))
    if _splits_an_order_twice(tree):
        x._warn_once(
            "As in R, a rule lists an ordered factor's levels by the last split on it alone, so it "
            "may name levels that do not reach the leaf. rules() has the exact conditions."
        )
    cells = _Conditions(tree, leaves, scales, chosen, flag("clip_facs", clip_facs)).columns(
        varorder
    )
    columns += [("", own) for own in cells or [[chosen.null_model]]]
    if flag("cover", cover):
        shares = _picture.percentages(tree, 2)
        columns.append((_COVER, pad_together([shares[leaf] for leaf in leaves], right=True)))
    names, texts = zip(*columns, strict=True)
    table = pd.DataFrame(list(zip(*texts, strict=True)), tree.numbers[leaves], list(names), object)
    return RpartRules(table, first, style, chosen)


@strict
def rpart_predict(
    object: FittedTree,
    newdata: Any = None,
    type: str | None = None,
    *,
    na_action: str = "na.pass",
    nn: bool = False,
    rules: bool = False,
    **options: Any,
) -> pd.Series | pd.DataFrame:
    """R's `rpart.predict`: a tree's `predict`, with options for the wording of its rules.

    Args:
        object: The result of `rpart`.
        newdata: A data frame; by default the training rows.
        type: As in `predict`.
        na_action: As in `predict`.
        nn: Add the column `nn`, the number of the node where each row ends.
        rules: Add the column `rule`, that leaf's line of `rpart_rules`.
        options: Those of `rpart_rules`, and `because`.

    Returns:
        The predictions.

    Examples:
        >>> from rparity import datasets, fit
        >>> tree = fit("mpg ~ wt", datasets.mtcars(), maxdepth=1)
        >>> rpart_predict(tree, {"wt": 3}, nn=True, rules=True).round(1).iloc[0].tolist()[-1]
        'because wt >= 2.4'
    """
    model = checked_tree("rpart_predict", object)
    predicted = model.predict(newdata, type, na_action=na_action, nn=nn or rules)
    if rules:
        found = rpart_rules(model, **options)
        because = found._words.because.lstrip()
        lines = pd.Series([because + line for line in found._conditions()], found.table.index)
        predicted["rule"] = predicted["nn"].map(lines)
    return predicted.drop(columns="nn") if rules and not nn else predicted


def _predictions(
    model: FittedTree, words: _Words, digits: int
) -> tuple[Ints, list[tuple[str, list[str]]]]:
    """The leaves in the order of their predictions, and the columns that show those."""
    tree, leaves = model._tree, np.flatnonzero(~model._tree.is_inner)
    name = words.response_name or model._response_name
    detail = _picture.checked_extra(words.extra, tree) % _picture.WITH_SHARE
    if words.extra != "auto" and 1 <= detail <= 3:
        warn(f"extra={words.extra} is not supported by rpart_rules (although useable for plots)")
    if tree.method != "class":
        fitted = _as_read_back(tree.fitted)
        leaves = leaves[np.argsort(fitted[leaves], kind="stable")]
        return leaves, [(name, format_numbers(fitted[leaves], digits))]
    detail = detail if detail > 3 else 6 if tree.class_count == 2 else 4
    shares, codes = _as_read_back(_picture.class_shares(tree, detail)), tree.fitted.astype(int) - 1
    by_own = shares.shape[1] > 2
    keys = shares[leaves, codes[leaves] if by_own else -1]
    leaves = leaves[np.lexsort([keys, codes[leaves]])]
    cells = [f"{share:.2f}" for share in shares[leaves].ravel()]
    if detail not in _ALL_CLASSES:
        return leaves, [(name, cells)]
    cells = pad_together([cell.removeprefix("0") for cell in cells], right=True)
    width, classes = len(cells[0]), tree.levels
    heading = " ".join(
        pad(level[:width], width, right=True) for level in tree.levels[: tree.class_count]
    )
    rows = [f"[{' '.join(row)}]" for row in np.reshape(cells, (len(leaves), -1))]
    return leaves, [(name, [classes[code] for code in codes[leaves]]), (f" {heading} ", rows)]


def _as_read_back(values: Floats) -> Floats:
    """R's rules take their numbers from text, in which differences of rounding vanish."""
    return np.reshape([float(f"{value:.10g}") for value in values.ravel()], values.shape)


class _Conditions:
    """The cells after "when": for each predictor a joint, its name, a verb, and values."""

    def __init__(
        self, tree: Tree, leaves: Ints, scales: Sequence[Any], words: _Words, clip_facs: bool
    ) -> None:
        self._tree, self._scales, self._words, self._clips = tree, scales, words, clip_facs
        paths = _paths(tree)
        self._rules = [paths[leaf] for leaf in leaves]
        self._names = _picture.split_names(tree, words.varlen)

    def columns(self, varorder: str | Sequence[str] | None) -> list[list[str]]:
        predictors = {p.name: column for column, p in enumerate(self._tree.predictors)}
        uses = Counter(column for rule in self._rules for column in rule)
        wanted = [varorder] if isinstance(varorder, str) else list(varorder or ())
        first = [choice("varorder", name, self._names) for name in wanted]
        listed = [self._tree.predictor_of(split).name for split in self._tree.store.splits]
        others = sorted(
            (name for name in listed if name in self._names),
            key=lambda name: -uses[predictors[name]],
        )
        columns, has_begun = [], [False] * len(self._rules)
        for name in dict.fromkeys([*first, *others]):
            rows = self._cells(predictors[name], self._names[name])
            joints = [
                self._words.and_.strip() * (b and any(r))
                for b, r in zip(has_begun, rows, strict=True)
            ]
            has_begun = [begun or any(row) for begun, row in zip(has_begun, rows, strict=True)]
            columns += [joints, *map(list, zip(*rows, strict=True))]
        return [cells for cells in columns if any(cells)]

    def _cells(self, column: int, name: str) -> list[list[str]]:
        words, levels = self._words, self._tree.predictors[column].levels
        ranges, equals = [rule.get(column) for rule in self._rules], words.eq.strip()
        if self._clips and self._tree.predictors[column].kind == "logical":
            truths = [("not " * (own.high < 1) + name) if own else "" for own in ranges]
            return [[text if text.strip() else ""] for text in pad_together(truths)]
        if levels is not None or self._scales[column] == "binary":
            names = _picture.level_names(levels or ("0", "1"), words.faclen if levels else 0)
            start = ["", ""] if self._clips and levels else [name, equals]
            return [
                [
                    *start,
                    words.facsep.join(names[k] for k in own.levels or [int(own.high > 1)]),
                ]
                if own
                else [""] * 3
                for own in ranges
            ]
        cuts = sorted({cut for own in ranges if own for cut in own[:2] if math.isfinite(cut)})
        shown = [_picture.shown_cut(cut, self._scales[column]) for cut in cuts]
        texts = dict(zip(cuts, format_numbers(shown, abs(words.digits) or 7), strict=True))
        less, more = (_one_blank_off(word) for word in (words.lt, words.ge))
        rows = []
        for own in ranges:
            low, high = (texts.get(cut, "").strip() for cut in (own or _Range())[:2])
            verb = [name, equals if low and high else more if low else less] if own else ["", ""]
            rows.append([*verb, *([low, "to", high] if low and high else [high, "", low])])
        has_both = any(row[3] for row in rows)
        return rows if has_both else [[*row[:2], row[2] + row[4]] for row in rows]


def _splits_an_order_twice(tree: Tree) -> bool:
    paths = _paths(tree)
    columns = {position: int(tree.primaries(position)[0]["column"]) for position in tree.inner}
    return any(tree.predictors[c].kind == "ordered" and c in paths[p] for p, c in columns.items())


def _one_blank_off(word: str) -> str:
    return word.removeprefix(" ").removesuffix(" ")


def _paths(tree: Tree) -> list[dict[int, _Range]]:
    """For each node, what the splits above it say of each predictor."""
    paths: list[dict[int, _Range]] = [{} for _ in range(len(tree))]
    for position in tree.inner:
        split = tree.primaries(position)[0]
        column, cut = int(split["column"]), float(split["cut"])
        known = paths[position].get(column, _Range())
        for child, side in ((position + 1, LEFT), (tree.nodes["right"][position], RIGHT)):
            if tree.predictor_of(split).levels is not None:
                sent = np.flatnonzero(tree.level_sides(split) == side).tolist()
                own = _Range(levels=sent)
            else:
                own = (
                    known._replace(high=cut)
                    if split["low_side"] == side
                    else known._replace(low=cut)
                )
            paths[child] = paths[position] | {column: own}
    return paths
