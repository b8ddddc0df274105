"""One jar a study, filled to its chance of being real, on three shelves for each field."""

import math
from collections import Counter

import numpy as np

from replicast.numerics.arrays import Bools, Floats, Labels
from replicast.render.figures.canvas import Canvas
from replicast.render.figures.icons import JAR_HEIGHT, jars
from replicast.render.figures.lettering import width_of
from replicast.render.figures.style import BODY, GHOST, MARGIN, MUTED, RIGHT, SMALL
from replicast.render.phrases import counted

_NAMES = ("Over 90%", "In between", "Under 10%")
_MOST_FIELDS, _MOST_JARS = 12, 6000
_PITCHES = (22, 18, 15, 12, 10, 8, 7, 6, 5, 4.5, 4, 3.5, 3)
_GAP, _NARROWEST, _UNDER_A_SHELF = 14.0, 62.0, 19.0


def shelves(real: Floats, field: Labels, noun: str, plural: str, given: str) -> Canvas:
    fields = {name: _shelved(real[rows]) for name, rows in _groups(field).items()}
    totals = [sum(len(three[shelf]) for three in fields.values()) for shelf in range(3)]
    each = math.ceil(len(real) / _MOST_JARS)
    canvas = Canvas(
        f"Of {counted(len(real), noun, plural)}, {_some(totals[0])} "
        f"{'is' if totals[0] < 2 else 'are'} over 90% likely to be real and "
        f"{_some(totals[2])} under 10%",
        f"Each jar is {'one ' + noun if each == 1 else counted(each, noun, plural)}, filled to "
        f"the chance that the effect is real, given {given}.",
        f"Unnamed icons stand on three shelves{', by field' * (len(fields) > 1)}: "
        f"{totals[0]:,} over 90%, {totals[1]:,} in between and {totals[2]:,} under 10%.",
    )
    names = min(max(width_of(name, BODY) for name in fields), 92.0)
    left = MARGIN + (names and names + 10)
    fullest = np.array([[len(part) for part in three] for three in fields.values()]) / each
    spare = RIGHT - left - 2 * _GAP - 3 * _NARROWEST
    widths = _NARROWEST + spare * fullest.max(axis=0) / fullest.max(axis=0).sum()
    starts = left + np.cumsum([0, *widths[:2] + _GAP])
    pitch = _pitch(fullest, widths)
    for name, start in zip(_NAMES, starts, strict=True):
        canvas.text(start, canvas.y + 5, name, bold=True)
    canvas.y += 18

    corners, fills = [], []
    for (name, three), rows in zip(fields.items(), _rows(fullest, widths, pitch), strict=True):
        canvas.y += rows * pitch * JAR_HEIGHT
        canvas.text(MARGIN, canvas.y - 4, name, room=names)
        for part, start, width in zip(three, starts, widths, strict=True):
            canvas.box(start, canvas.y + 0.5, width, 1.5, GHOST)
            canvas.text(start + 1, canvas.y + 9, f"{len(part):,}", SMALL, MUTED)
            fills.append(part[::each])
            row, place = np.divmod(np.arange(len(fills[-1])), width // pitch)
            corners.append([start + place * pitch, canvas.y - row * pitch * JAR_HEIGHT])
        canvas.y += _UNDER_A_SHELF
    jars(canvas, np.hstack(corners).T, np.concatenate(fills), pitch)
    canvas.y -= 6
    canvas.footnote(
        "These are chances under a model. They are no verdict on a paper or its authors."
    )
    return canvas


def _some(count: int) -> str:
    return f"{count:,}" if count else "none"


def _shelved(real: Floats) -> tuple[Floats, Floats, Floats]:
    real = np.sort(real)[::-1]
    return real[real > 0.9], real[(real >= 0.1) & (real <= 0.9)], real[real < 0.1]


def _groups(field: Labels) -> dict[str, Bools]:
    """The rows of each field, largest first. The smallest of very many share one row."""
    names = [name for name, _ in Counter(field.tolist()).most_common()]
    if names == [""]:
        return {"": field == ""}
    own = names if len(names) <= _MOST_FIELDS else names[: _MOST_FIELDS - 1]
    groups = {name or "(no field)": field == name for name in own}
    if len(own) < len(names):
        groups[f"({len(names) - len(own):,} more)"] = ~np.any(list(groups.values()), axis=0)
    return groups


def _rows(counts: Floats, widths: Floats, pitch: float) -> Floats:
    """How many jars high each field's fullest shelf is."""
    rows: Floats = np.ceil(counts / (widths // pitch)).max(axis=1)
    return rows


def _pitch(counts: Floats, widths: Floats) -> float:
    room = 210 + 17 * len(counts)
    fitting = (p for p in _PITCHES if _rows(counts, widths, p).sum() * p * JAR_HEIGHT <= room)
    return next(fitting, _PITCHES[-1])
