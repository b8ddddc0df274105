"""What a header, a row's label or a table's notes say that the numbers are."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from math import nan
from typing import NamedTuple

from replicast.documents.statistics.typography import plain
from replicast.tables.vocabulary import meaning

Shape = tuple[str, ...]
"""What each number of a cell is: estimate, se, spread, limit, statistic, df, p or n."""

_LONGEST = 160
_P = (
    r"(?i:\bp ?[-_.]? ?val(?:ue|or)?s?|\bp[- ]?(?:wert|level)"
    r"|\bsig(?:nificance|nif|n(?![ -]test))?\b\.?"
    r"|\bq[- ]?values?|^(?:FDR(?: q)?|q)$"
    r"|^prob(?:ability)?\b\.?(?: ?> ?\S+)?$|\bpr? ?\(?> ?\|?[tzfc]\S*"
    r"|\bp[-_ ]?(?:trend|int(?:er\w*)?|het\w*|adj\w*|(?:un)?corr\w*"
    r"|fdr|fwe|bonf\w*|holm|tukey|perm\w*)\b)"
    r"|(?<![\w/.-])[pP][abc1-4]?(?![\w/]|-[a-zA-Z]| ?[=<>≤] ?0?[.,]\d"
    r"|[ (,]{1,3}(?:[mµμnk]?(?:g|mol)\b|%|\w{1,4}/))"
    r"|(?<=[tFzZr2²]/)[pP]\b"
)
_VALUE = r"(?:[- ]?(?i:values?|stat\w*\.?|ratios?|test))?"
_TESTS = {
    "chi2": r"(?:[χX] ?\^?[2²]|(?i:\bchi[- ]?(?:squared?|sq|\^?[2²])))",
    "t": r"\b(?:t|T(?=[- ]?(?i:value|stat|ratio|test)|$))",
    "F": r"\bF",
    "z": r"\b[zZ]",
    "Wald": r"\bWald(?! [χXczZtF9])",
}
# From the most telling name to the least: "odds ratio estimate" is a ratio.
_MEASURES = {
    "logged": (
        "difference",
        r"(?i:\b(?:log|ln)2?[ (-]?(?:odds|hazard|OR|HR|RR|fold)\b(?: ratios?)?)",
    ),
    "reduction": ("reduction", r"\b(?:VE|RRR)\b|(?i:vaccine effi?\w+|relative risk reduction)"),
    "odds": (
        "ratio",
        r"\b[aAcCmu]?ORs?[ab]?\b|\bO\.R\.|(?i:\bodds? ratios?|\bexp ?\((?:[bβ]|coef)\))",
    ),
    "hazard": ("ratio", r"\b(?:[aAcsS]|cs)?HRs?[ab]?\b|(?i:\bhazards? ratios?|relative hazards?)"),
    "risk": (
        "ratio",
        r"\b(?:a?RRs?|[aA]?IRRs?|[aA]?PRs?|S[MI]R|GMR)[ab]?\b"
        r"|(?i:\b(?:risk|rate|prevalence|means?|incidence|GM[TC]) ratios?"
        r"|\brelative (?:risk|rate)s?|^ratio\b|\bfold.change)",
    ),
    "correlation": (
        "correlation",
        r"(?<![\w'])(?:r[ _]?s?|rho|Rho|ρ|R$)(?![\w^²]| ?2)|(?i:\bcorrelations?)",
    ),
    "standardised": ("difference", r"(?<![\w'/(])[dg](?![\w.])|\bSMD\b|\bES\b|(?i:effect sizes?)"),
    "beta": ("difference", r"β(?!-)|(?i:\bbetas?\b(?!-))"),
    "coefficient": (
        "difference",
        r"^[bBγ]\b|\b[bB](?= ?[(\[±] ?(?:[Ss]\.?[Ee]|9\d|CI))|(?<=zed )[bB]\b"
        r"|(?i:\bcoef\w*|\bslopes?|marginal effects?)",
    ),
    "difference": (
        "difference",
        r"\b(?:W?MD|RD|ATE|ITT effect)\b|Δ"
        r"|(?i:\bdiff(?:erences?)?\b|\bchanges?\b|treatment effects?|net benefit"
        r"|absolute (?:risk )?(?:increase|decrease|reduction))",
    ),
    "unnamed": ("", r"\bARR\b|(?i:\best(?:imates?)?\b|\beffects?\b)"),
}
_KINDS = {
    "p": _P,
    # The grammar, too, takes no z from a Bayesian interval. Such cells are listed as unread.
    "credible": r"\b(?:CrI|HDI|HPDI?)s?\b|(?i:credib\w+ int\w*)",
    "interval": (
        r"(?:(?P<level>[89]\d(?:[.,]\d+)?) ?%? ?-?)?"
        r"(?:(?<![a-zA-Z])(?:C\.? ?I|CL|IC)[a-z]{0,2}\b"
        r"|(?i:\bconf\w*\.? (?:int|lim)\w*))"
    ),
    "limit": (
        r"(?i:\b(?:lower|upper)\b|conf\.(?:low|high))|\b[LU](?:L|B|CL|CI|LCI)\b|\b(?:2|97)\.5 ?%"
    ),
    "se": r"\b(?:S\.? ?E\.?M?(?: ?[bBβ])?|se|s\.e)(?!\w)|(?i:\bst\w*\.? ?err\w*)",
    "df": r"(?i:\bd\.? ?f ?[12]?\b|degrees? of freedom)",
    **{
        f"test_{name}": rf"{symbol}{_VALUE}(?![\w'/-]|\.\w)|{symbol}(?=/[pP]| ?\d+, ?\d)"
        for name, symbol in _TESTS.items()
    },
    **{f"measure_{name}": words for name, (_, words) in _MEASURES.items()},
    "spread": r"\b(?:S\.?D|sd|IQR)\b|(?i:\bstandard dev|\bstd\.? ?dev|\brange\b|quartile range"
    r"|limits of agreement|\bLoA\b)",
    "level_": r"\bM\b|(?i:\b(?:means?|medians?|average|prevalence|sensitivity|specificity|auc)\b)",
    "count": r"^[nN]o?\b(?! ?=)|^%",
}
# What only looks like a name of statistics: `Group B`, the Δ of `Δχ²`, `χ²/df`, `HR (bpm)`.
_LOOKALIKE = re.compile(
    r"\b(?i:group|arm|diet|type|vitamin|panel|hepatitis) [A-Za-z]\b|\(?\b[nN] ?= ?[\d,]+\)?"
    r"|^[A-E] ?(?=\(?[nN] ?=|vs\b|versus|[-–] ?[A-E]\b)"
    r"|Δ ?(?=[χX]|df|[FR]\b|R ?\^?[2²]|[AB]IC|CFI|RMSEA)"
    r"|(?:[χX]|[Cc]hi)[^/]{0,8}/ ?df\b|\b[HR]R(?=\W{1,3}(?:beats|bpm|breaths|min\b|ms\b))"
    r"|\b[pP] ?\((?i:correct|error|yes|no|hit|old|new|choice|stay|switch|recall)\)"
)
_EITHER_TEST = re.compile(r"(?:\b[tFzZHU]|[2²])(?: ?/ ?| or )(?:[tFzZHU]\b|[χX])")
# None starts at a space or amid small letters, which spares most places the many alternatives.
_TOKEN = re.compile(
    "(?! |(?<=[a-z])[a-z])(?:" + "|".join(f"(?P<{k}>{words})" for k, words in _KINDS.items()) + ")"
)
# Tables that were pasted from a program keep its names, such as `DenDF` and `Chisq`.
_OF_SOFTWARE = {
    "p": "p",
    "se": "se",
    "ci_low": "limit",
    "ci_high": "limit",
    "df1": "df",
    "df2": "df",
    "chi2": "statistic",
}
_DF_IN_HEADER = re.compile(r" ?[(\[]?(?:df ?= ?)?(\d+(?:\.\d+)?)(?:, ?(\d+(?:\.\d+)?))?(?:[)\]]|$)")
_SIZE = re.compile(
    r"(?:n|(?:(?:number|no\.?) of )?obs(?:ervations|\.)?|sample size)", re.IGNORECASE
)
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
_OF_TREND = r"(?i:(?:[\w-]+ ){0,3}(?:for|of) (?:\w+ )?(?:trend|interaction|heterogeneity))"
_IN_BRACKETS = re.compile(r"\b(?:parenthes|(square )?bracket)", re.IGNORECASE)
_CONTENTS = re.compile(
    rf"(?P<se>{_KINDS['se']}|\bSEs\b)|(?P<interval>{_KINDS['interval']})|(?P<p>(?i:\bp.?values?))"
    rf"|(?P<statistic>\b[tTzZ][- ]?(?:stat|val|ratio|score))|(?P<spread>{_KINDS['spread']}|percent)"
)
_REGRESSION = re.compile(
    r"regress|coefficient|\bOLS\b|2SLS|probit|logit|fixed.effects|instrumental var", re.I
)


class Heading(NamedTuple):
    shape: Shape = ()
    measure: str = ""
    test: str = ""
    level: float = nan
    df: tuple[float, ...] = ()
    describes: bool = False
    """Whether it names a mean, a count or a spread."""
    in_brackets: bool = False
    """Whether all but the first number must be, since no header names them."""
    is_mixed: bool = False
    """Whether some cells hold ratios and others differences."""

    @property
    def scale(self) -> str:
        return _MEASURES[self.measure][0] if self.measure else ""


@lru_cache(maxsize=8192)
def heading_of(text: str) -> Heading:
    """`OR (95% CI), p` has the shape estimate, limit, limit, p."""
    text = _LOOKALIKE.sub("", plain(text[:_LONGEST])).strip(" *†‡§#:")
    if _SIZE.fullmatch(text):
        return Heading(("n",), describes=True)
    kinds: dict[str, None] = {}
    measures, test, level, limits = [], "", nan, 0
    df: tuple[float, ...] = ()
    for token in _TOKEN.finditer(text):
        kind, _, name = str(token.lastgroup).partition("_")
        if kind == "measure":
            measures.append(name)
        elif kind == "test":
            test = name
            given = _DF_IN_HEADER.match(text, token.end())
            df = tuple(float(part) for part in given.groups() if part) if given else ()
        elif kind == "interval" and token["level"]:
            level = float(token["level"].replace(",", ".")) / 100
        limits += kind == "limit"
        kinds[{"measure": "estimate", "test": "statistic", "limit": "interval"}.get(kind, kind)] = (
            None
        )
    if not kinds and " " not in text and (role := meaning(text).role) in _OF_SOFTWARE:
        return Heading((_OF_SOFTWARE[role],), test="chi2" * (role == "chi2"))
    measure = min(measures, key=list(_MEASURES).index, default="")
    if test and _EITHER_TEST.search(text):
        test = ""
    # A group's mean change with its error describes the group, as it would with its SD.
    if {"level", "se"} <= kinds.keys() and "change" in text.lower() and "diff" not in text.lower():
        kinds = {"spread" if kind == "se" else kind: None for kind in kinds}
    describes = bool(kinds.keys() & {"spread", "count"}) or ("level" in kinds and not measure)
    widths = {
        "interval": ("limit",) * (1 if limits == 1 else 2),
        "spread": ("spread",) * bool(measure),
        "count": (),
        "level": (),
    }
    shape = tuple(part for kind in kinds for part in widths.get(kind, (kind,)))
    if describes and not measure and "p" not in shape:
        shape = ()
    is_mixed = {"ratio", "difference"} <= {_MEASURES[name][0] for name in measures}
    is_mixed &= " or " in text or "/" in text
    return Heading(shape, measure, test, level, df, describes, is_mixed=is_mixed)


def flags_of(words: str, notes: str) -> tuple[str, ...]:
    """What the header of a p says of its test, itself or in its footnote."""
    if mark := _MARK.search(words):
        note = re.search(rf"(?<![^\s.;]){re.escape(mark[0])}\W{{0,2}}{_OF_TREND}", notes)
        words += f" {note[0]}" if note else ""
    return tuple(name for name, pattern in _FLAGS.items() if pattern.search(words))


class Legend(NamedTuple):
    """What a table's caption and notes say of cells that have no header of their own."""

    measure: str
    level: float
    has_intervals: bool
    bracketed: dict[str, Shape | None]
    """What stands in each kind of bracket. None is a spread, which tests nothing."""
    is_regression: bool
    notes: str


def legend_of(caption: str, notes: str) -> Legend:
    clauses = re.split(r"(?<=[a-z)\]]{2})[.;] |\n\n", " ".join(f"{caption}. {notes}".split()))[:30]
    # The list of abbreviations names what the headers hold, not what the other cells do.
    telling = [c for c in clauses if not re.search(r"\b[A-Z]\w?[A-Z] ?[,:=–—-] ?[a-zA-Z]", c)]
    headings = [heading_of(clause) for clause in telling]
    named = [
        h for h in headings if h.scale == "ratio" or h.measure in ("beta", "coefficient", "logged")
    ]
    intervals = [h for h in headings if "limit" in h.shape]
    return Legend(
        named[0].measure if len({h.scale for h in named}) == 1 else "",
        next((h.level for h in intervals), nan),
        bool(intervals),
        _bracketed(clauses),
        bool(_REGRESSION.search(caption) or _REGRESSION.search(notes)),
        notes,
    )


def _bracketed(clauses: Sequence[str]) -> dict[str, Shape | None]:
    meanings: dict[str, Shape | None] = {}
    for clause in map(plain, clauses):
        start = 0
        for mark in islice(_IN_BRACKETS.finditer(clause), 4):
            # "Standard errors are in parentheses", or "in parentheses are standard errors".
            before = list(
                _CONTENTS.finditer(clause, max(start, mark.start() - _LONGEST), mark.start())
            )
            if named := before[-1] if before else _CONTENTS.search(clause, mark.end()):
                kind = str(named.lastgroup)
                shape = {"interval": ("limit", "limit"), "spread": None}.get(kind, (kind,))
                meanings.setdefault("[" if "bracket" in mark[0].lower() else "(", shape)
            start = mark.end()
    # Many call parentheses brackets.
    return {"(": meanings["["], **meanings} if "[" in meanings else meanings
