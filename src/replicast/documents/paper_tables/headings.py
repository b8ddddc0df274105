"""What a header or a row's label says that the numbers are."""

import re
from functools import lru_cache
from math import nan
from typing import NamedTuple

from replicast.documents.statistics.typography import plain
from replicast.tables.vocabulary import meaning

Shape = tuple[str, ...]
"""What each number of a cell is: estimate, se, spread, limit, statistic, df, p or n."""

LONGEST = 160
_P = (
    r"(?i:\bp ?[-_.]? ?val(?:ue|or)?s?|\bp[- ]?(?:wert|level)"
    r"|\bsig(?:nificance|nif|n(?![ -]test))?\b\.?"
    r"|\bq[- ]?values?|^(?:FDR(?: q)?|q)$"
    r"|^prob(?:ability)?\b\.?(?: ?> ?\S+)?$|\bpr? ?\(?> ?[|∣]?[tzfc]\S*"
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
        r"(?i:\b(?:log|ln)2?[ (-]?(?:odds|hazard|OR|HR|RR|fold|FC)\b(?: ratios?)?)",
    ),
    "reduction": ("reduction", r"\b(?:VE|RRR)\b|(?i:vaccine effi?\w+|relative risk reduction)"),
    "odds": (
        "ratio",
        r"\b[aAcCmuU]?ORs?[ab]?\b|\bO\.R\."
        r"|(?i:\bodds? ratios?|exponentiated(?: coef\w*)?|\bexp ?\((?:[bβ]|coef)\))",
    ),
    "hazard": (
        "ratio",
        r"\b(?:[aAcCsSuU]|cs)?HRs?[ab]?\b|(?i:\bhazards? ratios?|relative hazards?)",
    ),
    "risk": (
        "ratio",
        r"\b(?:[acCu]?RRs?|[aAcC]?IRRs?|[aAc]?PRs?|S[MI]R|GMR)[ab]?\b"
        r"|(?i:\b(?:risk|rate|prevalence|means?|incidence|GM[TC]) ratios?"
        r"|\brelative (?:risk|rate)s?|^ratio\b|\bfold.change)",
    ),
    "correlation": (
        "correlation",
        r"(?<![\w'])(?:r[ _]?s?|rho|Rho|ρ|R$)(?![\w^²]| ?2)|(?i:\bcorrelations?)",
    ),
    "standardised": (
        "difference",
        r"(?<![\w'/(])[dg](?![\w./^]| [a-z\d])|\bSMD\b|\bES\b|(?i:effect sizes?)",
    ),
    "beta": ("difference", r"(?<![A-Z\d-])β(?!\d?-)|(?i:(?<!-)\bbetas?\b(?!-))"),
    "coefficient": (
        "difference",
        r"^[bBγ]\b(?! (?!SE|CI)[A-Z]{2})|\b[bB](?= ?[(\[±] ?(?:[Ss]\.?[Ee]|9\d|CI))|(?<=zed )[bB]\b"
        r"|(?i:\bcoef\w*|\bslopes?|marginal effects?)",
    ),
    "difference": (
        "difference",
        r"\b(?:W?MD|RD|L?AT[ET]|ATET|AME|CAAR|(?<=[mM]ean )CAR|A?APC|D[iI]D|ITT effect"
        r"|(?:ITT|CACE|TOT)(?= ?\((?:S\.?E|9)))\b|Δ"
        r"|(?i:\bdiff(?:erences?)?\b|\bchanges?\b|treatment effects?|net benefit"
        r"|(?:absolute|percent(?:age)?) (?:risk )?(?:increase|decrease|reduction))",
    ),
    "effect": ("", r"(?i:(?:^|(?<=direct )|(?<=total ))effects?(?= ?[(\[]|$))"),
    "unnamed": ("", r"\bARR\b|(?i:\best(?:imates?)?\b|\beffects?\b)"),
}
KINDS = {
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
    "level_": r"(?<!/)\bM\b"
    r"|(?i:\b(?:means?|medians?|average|prevalence|sensitivity|specificity|auc)\b)",
    "count": r"^(?:[nN]|[nN]o(?! (?!of)[a-z]))\b(?! ?=)|^%",
}
# What only looks like a name of statistics: `Group B`, the Δ of `Δχ²`, `χ²/df`, `HR (bpm)`.
_LOOKALIKE = re.compile(
    r"(?!(?<=[a-z])[a-z])(?:"
    r"\b(?i:group|arm|diet|type|vitamin|panel|hepatitis) [A-Za-z]\b|\(?\b[nN] ?= ?[\d,]+\)?"
    r"|^[A-E] ?(?=\(?[nN] ?=|vs\b|versus|[-–] ?[A-E]\b)"
    r"|Δ ?(?=[χX]|df|[FR]\b|R ?\^?[2²]|[AB]IC|CFI|RMSEA)"
    r"|(?:[χX]|[Cc]hi)[^/]{0,8}/ ?df\b|\b[HR]R(?=\W{1,3}(?:beats|bpm|breaths|min\b|ms\b))"
    r"|\b[pP] ?\((?i:correct|error|yes|no|hit|old|new|choice|stay|switch|recall)\)"
    r"|η[\W_2²]{0,6}[pP]\b|(?<=\w )\(P\d\)"
    r"|(?i:serial correlations?)|\bt ?[-+] ?\d\b"
    r"|(?<=\d) [dg]\b|(?<=\w\w), [dg]$|(?i:(?:fixed|random|mixed).effects?)"
    r"|[‘'\"“](?=[tFzZpPr]['\"”])|(?<=[‘'\"“][tFzZpPr])['\"”])"
)
_EITHER_TEST = re.compile(r"(?:\b[tFzZHU]|[2²])(?: ?/ ?| or )(?:[tFzZHU]\b|[χX])")
_WITH_SHARE = re.compile(r"[(\[](?:partial )?(?:[ηω]|eta\b|R ?\^?[2²])")
# Most places begin no name, and are spared the many alternatives. Of long words, these may.
_LONG_WORDS = (
    "abs|ave|bet|c(?:h[ai]|o[enr]|re)|d(?:eg|if)|e(?:ff|st|xp)|fol|haz|in[ct]|l(?:im|o[gw])"
    "|m(?:ar|e[ad])|odd|p|qua|r(?:a[nt]|el|is)|s(?:en|ig|lo|pe|t)|t(?:re|[stv])|upp|vac|[fqz][rstv]"
)
_MAY_BEGIN = (
    rf"(?=[^\W013-7]|%)(?!(?<=[a-z])[a-z])(?:(?![A-Za-z][a-z]{{4}})|(?=(?i:{_LONG_WORDS})))"
)
_TOKEN = re.compile(
    f"{_MAY_BEGIN}(?:{'|'.join(f'(?P<{k}>{words})' for k, words in KINDS.items())})"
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
_DF_IN_HEADER = re.compile(
    r" ?[(\[]?(?:df ?= ?)?(\d+(?:\.\d+)?)(?:, ?(\d+(?:\.\d+)?))?(?: df)?(?:[)\]]|$)"
)
_SIZE = re.compile(
    r"(?:n|(?:(?:number|no\.?) of )?obs(?:ervations|\.)?|sample size)", re.IGNORECASE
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
    text = _LOOKALIKE.sub("", plain(text[:LONGEST])).strip(" *†‡§#:")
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
    shape = tuple(kind for kind in shape if kind != "df" or not df)
    if shape == ("p",) and _WITH_SHARE.search(text):
        shape = "p", "spread"
    if describes and not measure and "p" not in shape:
        shape = ()
    is_mixed = {"ratio", "difference"} <= {_MEASURES[name][0] for name in measures}
    is_mixed &= " or " in text or "/" in text
    return Heading(shape, measure, test, level, df, describes, is_mixed=is_mixed)
