"""R's colours, line types and fonts, as matplotlib's."""

import numbers
import re
from typing import Any

from rparity._core.errors import ArgumentError

NO_COLOUR = "none"

# R's numbered colours, from 1.
_PALETTE = ("#222222", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
# Where X11, which R follows, differs from CSS.
_X11 = {"gray": "#BEBEBE", "green": "#00FF00", "maroon": "#B03060", "purple": "#A020F0"}
_SHADES = (1, 0.932, 0.804, 0.545)  # of "green1" to "green4"
_LINE_TYPES = {
    "blank": "None",
    "solid": "-",
    "dashed": "--",
    "dotted": ":",
    "dotdash": "-.",
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}


def colour(name: str, value: Any) -> str:
    """R's name or number for a colour, or any of matplotlib's. R's 0 is no colour."""
    from matplotlib.colors import is_color_like, to_hex, to_rgb

    if value is None or (isinstance(value, str) and value in (NO_COLOUR, "transparent")):
        return NO_COLOUR
    if isinstance(value, numbers.Real) and float(value).is_integer() and float(value) >= 0:
        return _PALETTE[(int(float(value)) - 1) % len(_PALETTE)] if value else NO_COLOUR
    if isinstance(value, str) and (word := re.fullmatch(r"([a-z]{3,})(\d*)", value.lower())):
        base, shade = word[1].replace("grey", "gray"), int(word[2] or 1)
        if base == "gray" and word[2] and shade <= 100:
            return to_hex((shade / 100,) * 3)
        if is_color_like(base) and 1 <= shade <= len(_SHADES):
            red, green, blue = (_SHADES[shade - 1] * part for part in to_rgb(_X11.get(base, base)))
            return to_hex((red, green, blue))
    if not is_color_like(value):
        raise ArgumentError(f"{name} must be a colour, not {value!r:.60}.")
    return to_hex(value)


def line_type(name: str, value: Any) -> Any:
    """R's `lty`, by its name or number."""
    names = list(_LINE_TYPES)
    if value not in (*names, *range(len(names))):
        raise ArgumentError(
            f"{name} must be a number from 0 to 6 or one of {names}, not {value!r}."
        )
    return _LINE_TYPES[value if isinstance(value, str) else names[int(value)]]
