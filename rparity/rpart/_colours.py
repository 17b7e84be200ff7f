"""The colours that rpart.plot gives to nodes."""

from typing import Any

import numpy as np
from matplotlib.colors import hsv_to_rgb, to_hex

from rparity._core.errors import ArgumentError
from rparity._core.trees.styles import NO_COLOUR, colour
from rparity._core.values.arithmetic import quantiles
from rparity._core.values.arrays import Floats
from rparity.rpart._nodes import Tree


def _ramp(codes: str) -> list[str]:
    return [f"#{code}" for code in codes.split()]


_BLUES = _ramp("F7FBFF EAF3FB DEEBF7 D2E3F3 C6DBEF B2D2E8 9ECAE1 84BCDB 6BAED6")
_GREENS = _ramp("F7FCF5 EEF8EA E5F5E0 D6EFD0 C7E9C0 B4E1AD A1D99B 8ACE88 74C476")
_REDS = _ramp("FFF5F0 FEEAE1 FEE0D2 FDCDB9 FCBBA1 FCA689 FC9272 FB7E5E FB6A4A")
_GRAYS = _ramp("FFFFFF F2F2F2 E6E6E6 D9D9D9 CCCCCC BFBFBF B3B3B3 A6A6A6 999999")
_ORANGES = _ramp("FFF5EB FEEDDC FEE6CE FDDBB8 FDD0A2 FDBF86 FDAE6B FD9D53 FD8D3C")
_PURPLES = _ramp("FFFBFF FFF4FF FFEDFF FFE3FF FFDAFF FFCBFF FFBDFF FFABFF FF9AFF")
_BROWNS = _ramp("FFFFFF FAEEE7 F5DED1 F1CEBB ECBFA5 E7B090 E2A17C DE9369 D98657")
_BLUE_TO_YELLOW = _ramp("23888E 1F988B 22A884 35B779 54C568 7AD151 A5DB36 D2E21B FDE725")
_RED_TO_GREEN = [to_hex(hsv_to_rgb((hue, 0.553, 1)).tolist()) for hue in np.linspace(0, 0.36, 100)]
_PALETTES = {
    "grays": _GRAYS,
    "greys": _GRAYS,
    "gy": _GRAYS,
    "greens": _GREENS,
    "gn": _GREENS,
    "blues": _BLUES,
    "bu": _BLUES,
    "browns": _BROWNS,
    "bn": _BROWNS,
    "reds": _REDS,
    "rd": _REDS,
    "oranges": _ORANGES,
    "or": _ORANGES,
    "purples": _PURPLES,
    "pu": _PURPLES,
    "rdylgn": _RED_TO_GREEN,
    "gnylrd": _RED_TO_GREEN[::-1],
    "blgnyl": _BLUE_TO_YELLOW,
    "ylgnbl": _BLUE_TO_YELLOW[::-1],
}
# By the number of classes that some node predicts.
_RAMPS = {
    1: [_BLUES],
    2: [_BLUES, _GREENS],
    3: [_REDS, _GRAYS, _GREENS],
    4: [_REDS, _ORANGES, _GRAYS, _GREENS],
    5: [_REDS, _ORANGES, _GRAYS, _BLUES, _GREENS],
    6: [_REDS, _ORANGES, _PURPLES, _GRAYS, _BLUES, _GREENS],
}


def fills_and_legend(
    tree: Tree, palette: Any, threshold: float | None = None
) -> tuple[list[str], list[tuple[str, str]]]:
    """Each node's colour, and for more than two classes the colour of each."""
    if palette is None or (isinstance(palette, int | float) and not palette):
        return [NO_COLOUR] * len(tree), []
    if tree.class_count > 2 or (tree.class_count and _names_palettes(palette)):
        return _by_class(tree, palette)
    is_binary = tree.class_count == 2
    values = np.nan_to_num(tree.probabilities[:, 1] if is_binary else tree.fitted)
    low, *high = _ramps(palette, "bugn" if is_binary else "blues")
    if not high:
        return _by_quantile(values, low), []
    middle = (0.5 if is_binary else np.median(values)) if threshold is None else threshold
    fills, is_high = np.empty(len(tree), dtype=object), values > middle
    fills[~is_high] = _by_quantile(values[~is_high], low)
    fills[is_high] = _by_quantile(values[is_high], high[0])
    return fills.tolist(), []


def shown_palettes() -> dict[str, list[str]]:
    """The shades of each plain palette, and of some that diverge."""
    names = "Grays Greens Blues Browns Oranges Reds Purples BuGn GnRd RdYlGn GnYlRd BlGnYl YlGnBl"
    return {name: [shade for ramp in _ramps(name, "") for shade in ramp] for name in names.split()}


def _names_palettes(palette: Any) -> bool:
    is_list = isinstance(palette, list | tuple)
    return is_list and any(isinstance(item, str) and item.lower() in _PALETTES for item in palette)


def _ramps(palette: Any, automatic: str) -> list[list[str]]:
    """One run of colours, or the two of a palette that diverges from a threshold."""
    if not isinstance(palette, str):
        if np.size(palette) == 0:
            raise ArgumentError("box_palette must have at least one colour.")
        return [[colour("box_palette", item) for item in np.atleast_1d(palette).tolist()]]
    if palette.startswith("-"):
        return [ramp[::-1] for ramp in _ramps(palette[1:], automatic)[::-1]]
    name = automatic if palette.lower() == "auto" else palette.lower()
    if name in _PALETTES:
        return [_PALETTES[name]]
    if name[:2] in _PALETTES and name[2:] in _PALETTES:
        return [_PALETTES[name[:2]][:1:-1], _PALETTES[name[2:]][2:]]
    return [[colour("box_palette", palette)]]


def _by_class(tree: Tree, palette: Any) -> tuple[list[str], list[tuple[str, str]]]:
    """A list gives each class that some node predicts a palette or colour of its own."""
    codes = (tree.fitted.astype(int) - 1).tolist()
    predicted = sorted(set(codes))
    if not isinstance(palette, str):
        ramps = [_ramps(item, "blues")[-1] for item in palette] or _ramps([], "")
    elif palette.lower().removeprefix("-") == "auto":
        ramps = _RAMPS.get(len(predicted), [["white"]])[:: -1 if palette[0] == "-" else 1]
    else:
        whole = [shade for ramp in _ramps(palette, "") for shade in ramp]
        ramps = [[whole[round(at)]] for at in np.linspace(0, len(whole) - 1, len(predicted))]
    ramp_of = {code: ramps[place % len(ramps)] for place, code in enumerate(predicted)}
    shares = np.nan_to_num(tree.probabilities)
    with np.errstate(invalid="ignore"):
        depths = np.nan_to_num(shares / shares.max(axis=0))
    fills = [
        ramp_of[k][int((len(ramp_of[k]) - 1) * depths[node, k])] for node, k in enumerate(codes)
    ]
    legend = [(tree.levels[code], ramp[-1]) for code, ramp in ramp_of.items()]
    return fills, legend if len(ramps) > 1 else []


def _by_quantile(values: Floats, ramp: list[str]) -> list[str]:
    if not len(values):
        return []
    limits = quantiles(values, np.arange(1, len(ramp)) / len(ramp))
    return [ramp[place] for place in np.searchsorted(limits, values)]
