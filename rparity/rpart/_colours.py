"""The colours that rpart.plot gives to nodes."""

import numpy as np

from rparity._core.values.arithmetic import quantiles
from rparity._core.values.arrays import Floats
from rparity.rpart._target import Target
from rparity.rpart._tree import Tree


def _ramp(codes: str) -> list[str]:
    return [f"#{code}" for code in codes.split()]


_BLUES = _ramp("F7FBFF EAF3FB DEEBF7 D2E3F3 C6DBEF B2D2E8 9ECAE1 84BCDB 6BAED6")
_GREENS = _ramp("F7FCF5 EEF8EA E5F5E0 D6EFD0 C7E9C0 B4E1AD A1D99B 8ACE88 74C476")
_REDS = _ramp("FFF5F0 FEEAE1 FEE0D2 FDCDB9 FCBBA1 FCA689 FC9272 FB7E5E FB6A4A")
_GRAYS = _ramp("FFFFFF F2F2F2 E6E6E6 D9D9D9 CCCCCC BFBFBF B3B3B3 A6A6A6 999999")
_ORANGES = _ramp("FFF5EB FEEDDC FEE6CE FDDBB8 FDD0A2 FDBF86 FDAE6B FD9D53 FD8D3C")
_PURPLES = _ramp("FFFBFF FFF4FF FFEDFF FFE3FF FFDAFF FFCBFF FFBDFF FFABFF FF9AFF")
# By the number of classes that some node predicts.
_RAMPS = {
    1: [_BLUES],
    2: [_BLUES, _GREENS],
    3: [_REDS, _GRAYS, _GREENS],
    4: [_REDS, _ORANGES, _GRAYS, _GREENS],
    5: [_REDS, _ORANGES, _GRAYS, _BLUES, _GREENS],
    6: [_REDS, _ORANGES, _PURPLES, _GRAYS, _BLUES, _GREENS],
}


def fills_and_legend(tree: Tree, target: Target) -> tuple[list[str], list[tuple[str, str]]]:
    """Each node's colour, and for more than two classes the colour of each."""
    fitted = tree.store.values[:, 0]
    if target.method != "class":
        return _by_quantile(fitted, _BLUES), []
    shares = np.nan_to_num(target.probabilities(tree.store.values))
    if target.class_count == 2:
        fills, is_high = np.empty(len(tree), dtype=object), shares[:, 1] > 0.5
        fills[~is_high] = _by_quantile(shares[~is_high, 1], _BLUES[:1:-1])
        fills[is_high] = _by_quantile(shares[is_high, 1], _GREENS[2:])
        return fills.tolist(), []
    codes = (fitted.astype(int) - 1).tolist()
    predicted = sorted(set(codes))
    if len(predicted) not in _RAMPS:
        return ["white"] * len(tree), []
    ramps = dict(zip(predicted, _RAMPS[len(predicted)], strict=True))
    with np.errstate(invalid="ignore"):
        depths = np.nan_to_num(8 * shares / shares.max(axis=0)).astype(int)
    legend = [(target.levels[code], ramp[-1]) for code, ramp in ramps.items()]
    return [ramps[code][depths[node, code]] for node, code in enumerate(codes)], legend


def _by_quantile(values: Floats, ramp: list[str]) -> list[str]:
    if not len(values):
        return []
    limits = quantiles(values, np.arange(1, len(ramp)) / len(ramp))
    return [ramp[place] for place in np.searchsorted(limits, values)]
