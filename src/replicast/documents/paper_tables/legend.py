"""What a table's caption and notes say of its cells."""

import re
from collections.abc import Sequence
from itertools import islice
from math import nan
from typing import NamedTuple

from replicast.documents.paper_tables.headings import KINDS, LONGEST, Shape, heading_of
from replicast.documents.statistics.typography import plain

_FLAGS = {
    "trend": re.compile(r"trend|interact|\bp.?int|heterog|homog|\bp.?het", re.IGNORECASE),
    "adjusted": re.compile(
        r"\bq\b|fdr|fwe|bonf|holm|tukey|hochberg|(?<!un)corrected|\bp.?(?:adj|corr)|^adj\w*\.? p",
        re.IGNORECASE,
    ),
    "one_tailed": re.compile(r"(?:one|1)[ -](?:tail|sided)", re.IGNORECASE),
    "noninferiority": re.compile(r"non-? ?inferior|equivalen|\btost", re.IGNORECASE),
}
_MARK = re.compile(r"[*†‡§¶#]+$|(?<= )[a-h]$")
_FOOTNOTE = r"(?<![^\s.;]){}\W{{0,2}}((?:[A-Z\d]|(?<= )[a-z]{{2}})[^.;]{{0,60}})".format
_OF_TREND = re.compile(
    r"(?i)(?:[\w-]+ ){0,3}(?:for|of) (?:\w+ )?(?:trend|interaction|heterogeneity)"
)
_IN_BRACKETS = re.compile(r"\b(?:parenthes|(square )?bracket)", re.IGNORECASE)
_CONTENTS = re.compile(
    rf"(?P<se>{KINDS['se']}|\bSEs\b)|(?P<interval>{KINDS['interval']})|(?P<p>(?i:\bp.?values?))"
    rf"|(?P<statistic>\b[tTzZ][- ]?(?:stat|val|ratio|score))|(?P<spread>{KINDS['spread']}|percent)"
    r"|(?P<aside>\bq.?values?)"
)
# "t-statistics based on standard errors clustered by firm are in parentheses"
_BASED_ON = re.compile(
    r"((?:statistic|value|ratio|interval|stat)s?)\W{1,2}(?:\w+ )?(?:based on|using|from|with|use)"
    r" (?:\S+ ){0,6}?(?:standard errors?|SEs?\b)"
)
_P_IN_BRACKETS = re.compile(r"(?i)\(p(?:.?values?)?\)")
_OF_P_VALUES = re.compile(r"(?i)^p.?values (?:for|of|from)|\(p.?values[,)]")
_REGRESSION = re.compile(
    r"regress|coefficient|\bOLS\b|2SLS|probit|logit|fixed.effects|instrumental var", re.I
)


class Legend(NamedTuple):
    """For cells that have no header of their own."""

    measure: str
    level: float
    has_intervals: bool
    bracketed: dict[str, Shape | None]
    """What stands in each kind of bracket. None is a spread, which tests nothing."""
    is_regression: bool
    holds_p_values: bool
    notes: str

    def footnote(self, words: str) -> str:
        """The note whose mark ends a header or a cell."""
        mark = _MARK.search(words)
        note = mark and re.search(_FOOTNOTE(re.escape(mark[0])), self.notes)
        return note[1] if note else ""

    def flags_of(self, words: str) -> tuple[str, ...]:
        """What the header of a p says of its test, itself or in its footnote."""
        if note := _OF_TREND.match(self.footnote(words)):
            words += f" {note[0]}"
        return tuple(name for name, pattern in _FLAGS.items() if pattern.search(words))


def legend_of(caption: str, notes: str) -> Legend:
    clauses = re.split(r"(?<=[a-z)\]]{2})[.;] |\n\n", " ".join(f"{caption}. {notes}".split()))[:30]
    # The list of abbreviations names what the headers hold, not what the other cells do.
    telling = [c for c in clauses if not re.search(r"\b[A-Z]\w?[A-Z] ?[,:=–—-] ?[a-zA-Z]", c)]
    headings = [heading_of(clause) for clause in telling]
    bracketed = _bracketed(clauses)
    intervals = [h for h in headings if "limit" in h.shape]
    measures = ["beta", "coefficient", "logged"]
    if intervals or ("p",) in bracketed.values():
        measures += ["correlation", "standardised"]
    named = [
        h
        for h in headings
        if h.scale == "ratio"
        or h.measure in measures
        or (h.scale and h.shape[:2] == ("estimate", "limit"))
    ]
    return Legend(
        named[0].measure if len({h.scale for h in named}) == 1 else "",
        next((h.level for h in intervals), nan),
        bool(intervals),
        bracketed,
        bool(_REGRESSION.search(caption) or _REGRESSION.search(notes)),
        bool(_OF_P_VALUES.search(caption)) and not named,
        notes,
    )


def _bracketed(clauses: Sequence[str]) -> dict[str, Shape | None]:
    meanings: dict[str, Shape | None] = {}
    for clause in (_BASED_ON.sub(r"\1", plain(clause)) for clause in clauses):
        start = 0
        for mark in islice(_IN_BRACKETS.finditer(clause), 4):
            # "Standard errors are in parentheses", or "in parentheses are standard errors".
            before = list(
                _CONTENTS.finditer(clause, max(start, mark.start() - LONGEST), mark.start())
            )
            if named := before[-1] if before else _CONTENTS.search(clause, mark.end()):
                kind = str(named.lastgroup)
                shape = {"interval": ("limit", "limit"), "spread": None, "aside": ("spread",)}.get(
                    kind, (kind,)
                )
                meanings.setdefault("[" if "bracket" in mark[0].lower() else "(", shape)
            start = mark.end()
        if _P_IN_BRACKETS.search(clause):
            meanings.setdefault("(", ("p",))
    # Many call parentheses brackets.
    return {"(": meanings["["], **meanings} if "[" in meanings else meanings
