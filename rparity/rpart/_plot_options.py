"""The arguments of rpart.plot's pictures."""

import math
from dataclasses import dataclass
from typing import Any

from rparity._core.arguments import flag, number, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control, setting
from rparity._core.trees.styles import colour, line_type

_LARGEST_SIZE = 20
_SMALLEST_SIZE = 0.05


def text(name: str, value: Any) -> str:
    """`value`, which must be a string."""
    if not isinstance(value, str):
        raise ArgumentError(f"{name} must be a string, not {value!r:.60}.")
    return value


def _size(name: str, value: Any) -> float:
    return number(name, value, _SMALLEST_SIZE, _LARGEST_SIZE)


@dataclass(frozen=True, kw_only=True)
class PlotOptions(Control):
    """The defaults are those of `rpart.plot`. docs/rpart.md says what each one does."""

    # What is written
    type: int = setting(2, whole_number, 0, 5)
    extra: Any = "auto"
    under: bool = setting(False, flag)
    nn: bool = setting(False, flag)
    ni: bool = setting(False, flag)
    yesno: int = setting(1, lambda name, value: whole_number(name, value + 0, 0, 2))
    left: bool = setting(True, flag)
    digits: int = setting(2, whole_number, -22, 22)
    varlen: int = setting(0, whole_number)
    faclen: int = setting(0, whole_number)
    roundint: bool = setting(True, flag)
    clip_facs: bool = setting(False, flag)
    clip_right_labs: bool = setting(True, flag)
    prefix: str = setting("", text)
    suffix: str = setting("", text)
    split_prefix: str = setting("", text)
    split_suffix: str = setting("", text)
    xsep: str | None = setting(None, text)
    facsep: str = setting(",", text)
    eq: str = setting(" = ", text)
    lt: str = setting(" < ", text)
    ge: str = setting(" >= ", text)
    yes_text: str = setting("yes", text)
    no_text: str = setting("no", text)
    main: str | None = setting(None, text)
    sub: str | None = setting(None, text)
    # Where
    fallen_leaves: bool = setting(True, flag)
    uniform: bool = setting(True, flag)
    minbranch: float = setting(0.3, number, 0, 1)
    branch: float | None = setting(None, number, 0, 1)
    compress: bool = setting(True, flag)
    margin: float = setting(0.0, number, 0, 10)
    xflip: bool = setting(False, flag)
    yflip: bool = setting(False, flag)
    # How large
    cex: float | None = setting(None, _size)
    tweak: float = setting(1.0, _size)
    split_cex: float = setting(1.0, _size)
    under_cex: float = setting(0.8, _size)
    nn_cex: float | None = setting(None, _size)
    cex_main: float = setting(1.2, _size)
    # In what colours and lines. Those without a check may be given for each node.
    col: Any = None
    border_col: Any = None
    box_col: Any = 0
    box_palette: Any = "auto"
    pal_thresh: float | None = setting(None, number)
    shadow_col: str = setting("none", colour)
    under_col: str = setting("black", colour)
    round: float | None = setting(None, number, 0, math.inf)
    leaf_round: float | None = setting(None, number, 0, math.inf)
    split_font: int = setting(2, whole_number, 1, 4)
    split_col: str = setting("black", colour)
    split_box_col: str = setting("none", colour)
    split_border_col: str = setting("none", colour)
    split_round: float = setting(0.0, number, 0, math.inf)
    branch_col: str = setting("black", colour)
    branch_lty: str = setting("solid", line_type)
    branch_lwd: float = setting(1.0, number, 0, 100)
    # These steer R's devices and its search for a size of text, so here they change nothing.
    xpd: Any = None
    trace: Any = None
    ycompress: Any = None
    nspace: Any = None
