"""The one look of every figure: colours, type sizes and matplotlib's settings."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl

# The hues are Okabe and Ito's, which stay apart under the common forms of colour blindness.
BLUE = "#0072b2"
"""The model's answer."""
ORANGE = "#d55e00"
"""What is claimed or taken at face value."""
GREEN = "#008a65"
"""A second answer beside the first."""
AMBER = "#e69f00"
SKY = "#56b4e9"
PALE_BLUE = "#c9e0ef"
PALE_ORANGE = "#f8e0cc"
INK = "#1c2530"
MUTED = "#5a6572"
GHOST = "#98a2ad"
FAINT = "#dfe3e8"
WASH = "#f3f5f7"
PAPER = "#ffffff"

# Lengths and type sizes are in points.
WIDTH = 480.0
MARGIN = 20.0
RIGHT = WIDTH - MARGIN
TITLE, BODY, SMALL = 13.0, 9.0, 8.0
LEADING = 1.4
DPI = 180
FONT = "DejaVu Sans"
"""It comes with matplotlib, so figures are the same on every machine."""

_CJK_FONTS = ["Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "WenQuanYi Zen Hei"]
_SETTINGS: Mapping[Any, Any] = {
    **{key: value for key, value in dict.items(mpl.rcParamsDefault) if key != "backend"},
    "font.family": [FONT, "sans-serif"],
    "font.sans-serif": [*_CJK_FONTS, FONT],
    "font.size": BODY,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "axes.edgecolor": GHOST,
    "axes.facecolor": "none",
    "axes.axisbelow": True,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    **{f"{axis}tick.labelsize": SMALL for axis in "xy"},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    "xtick.color": GHOST,
    "ytick.left": False,
    "ytick.major.size": 0,
    "ytick.major.pad": 5,
    "lines.solid_capstyle": "round",
    "hatch.linewidth": 0.7,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "replicast",
}
# matplotlib keeps its settings and fonts in globals, so threads take turns.
_LOCK = threading.RLock()


@contextmanager
def house_style(changes: Mapping[Any, Any] | None = None) -> Iterator[None]:
    """Draw with these settings whatever the caller's are, and then put the caller's back."""
    with _LOCK, mpl.rc_context({**_SETTINGS, **(changes or {})}):
        yield
