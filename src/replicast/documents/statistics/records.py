"""What a scan returns: plain tuples, cheap to make and to send between processes.

A missing number is NaN and a missing word is "". `decimals` says where a number was rounded.
"""

from math import nan
from typing import NamedTuple


class PValue(NamedTuple):
    """`log_p` holds what `p` is too small for. `floor` is the .05 of `.05 < p < .10`."""

    relation: str = ""
    p: float = nan
    log_p: float = nan
    decimals: float = nan
    floor: float = nan


class Statistic(NamedTuple):
    test: str = ""
    relation: str = ""
    value: float = nan
    decimals: float = nan
    df1: float = nan
    df2: float = nan
    n: float = nan


class Estimate(NamedTuple):
    """An estimate with its interval or its standard error.

    `scale` is "ratio" (no effect is 1), "difference" or "correlation" (0), "reduction" (a
    percentage that stands for one minus a ratio) or "" for a quantity such as a prevalence,
    which tests nothing.
    """

    scale: str = ""
    value: float = nan
    decimals: float = nan
    low: float = nan
    high: float = nan
    low_decimals: float = nan
    high_decimals: float = nan
    level: float = nan
    se: float = nan
    se_decimals: float = nan


class Study(NamedTuple):
    """What a document says of the study that a finding belongs to."""

    name: str = ""
    n: float = nan
    n_source: str = ""
    """The words that state `n`."""
    text: str = ""
    """The whole document, where a method may be declared."""
    start: int = 0


class Found(NamedTuple):
    """One finding. `text` is `source[start:end]`; `labels` are names of flag columns.

    `n` is a sample size printed with it, as in `p = .03, n = 120`.
    """

    start: int
    end: int
    text: str
    sentence: str
    p: PValue | None = None
    statistic: Statistic | None = None
    estimate: Estimate | None = None
    labels: tuple[str, ...] = ()
    n: float = nan
    paper: str = ""
    study: Study = Study()


class Unread(NamedTuple):
    """Something that looks like a result and could not be read."""

    start: int
    end: int
    text: str
    reason: str


class Scan(NamedTuple):
    found: list[Found]
    unread: list[Unread]


class Mention(NamedTuple):
    """One part of a finding, where it stands in the text.

    A part that is not `firm`, such as `r = .3` or `ns`, counts only beside another.
    """

    start: int
    end: int
    part: PValue | Statistic | Estimate
    firm: bool = True
    takes_p: bool = True


class Doubt(NamedTuple):
    """An `Unread` before its text is cut out."""

    start: int
    end: int
    reason: str
