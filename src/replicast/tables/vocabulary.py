"""What a header says of its column: the one vocabulary of statistics, measures and scales."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from replicast.numerics.arrays import loosely

Roles = Mapping[str, Sequence[str]]
"""Each role's synonyms, the most telling first. The role's own name comes first, unless listed."""

ESTIMATE_ROLES: Roles = {
    "estimate": ("yi", "effect", "effect size", "es", "est", "b", "beta", "coef", "coefficient"),
    "se": ("sei", "standard error", "std error", "std err", "st err", "se estimate"),
    "variance": ("vi", "var", "v", "sampling variance"),
    "ci_low": ("lower", "ci lower", "lower ci", "ci lb", "conf low", "lcl", "lci", "ll"),
    "ci_high": ("upper", "ci upper", "upper ci", "ci ub", "conf high", "ucl", "uci", "ul"),
    "ci": ("confidence interval", "conf int", "conf interval", "interval", "credible interval"),
    "ci_level": ("conf level", "confidence level"),
}
STATISTIC_ROLES: Roles = {
    **ESTIMATE_ROLES,
    "z": ("z value", "z score", "z stat", "z statistic", "zval", "zi", "z ratio", "wald z"),
    "t": ("t value", "t stat", "t statistic", "tval", "t ratio"),
    "f": ("f value", "f stat", "f statistic", "fval", "f ratio"),
    "chi2": (
        *("chisq", "chi square", "chi squared", "χ2", "x squared", "wald", "wald chi square"),
        *("wald χ2", "wald chi2", "lrt", "lr chisq", "chi square value"),
    ),
    "statistic": ("test statistic", "test value", "stat"),
    "test_type": ("statistic type", "type of test"),
    "statistic_relation": ("test comp", "test comparison"),
    "df": ("degrees of freedom", "dof", "parameter", "chi df"),
    "df1": (
        "num df",
        "df num",
        "numerator df",
        "df numerator",
        "df effect",
        "df between",
        "dfn",
        "hypothesis df",
    ),
    "df2": (
        *("den df", "df den", "denominator df", "df denominator", "df error", "error df", "dfd"),
        *("df within", "df residual", "df resid", "residual df"),
    ),
    "r": (
        "ri",
        "correlation",
        "cor",
        "corr",
        "pearson r",
        "pearsons r",
        "pearson correlation",
        "correlation r",
        "correlation coefficient",
    ),
    "p": (
        *("p value", "p values", "pval", "reported p", "reported p value", "p", "sig"),
        *("p wert", "valor p", "p valor", "valeur p", "p waarde"),
    ),
    "truncated": ("pvalue truncated", "censored"),
    "p_relation": ("p comparison", "p operator", "p comp", "reported comparison"),
    "p_decimals": (),
    "one_tailed": ("one sided",),
    "n": (
        *("ni", "sample size", "sample size n", "total n", "n total", "total sample size"),
        *("participants", "patients", "subjects", "nobs", "n obs", "observations"),
        *("number of participants", "no of participants", "no of patients", "n participants"),
    ),
    "n1": ("n1i", "n treatment", "treatment n", "n experimental", "experimental n"),
    "n2": ("n2i", "n control", "control n"),
    "weight": ("wt", "weights", "relative weight", "weight random", "weight fixed"),
}
STUDY_NAMES = (
    *("lab", "laboratory", "site", "study", "site name", "lab name", "study name", "study label"),
    *("site id", "lab id", "study id", "studlab", "slab", "centre", "center", "author", "authors"),
    *("study or subgroup", "author year", "first author", "trial name", "school"),
    *("team", "label", "name", "trial", "cohort", "citation", "reference"),
    *("studie", "étude", "estudio", "estudo"),
)

_LIFT = "(rel(ative)?)?((up)?lift|improvement)|(rel(ative)?|percent|pct)(change|delta)"
_PERCENT = re.compile(r"%|(?<![a-z])(pct|percent)(?![a-z])", re.IGNORECASE)
# Each measure: its scale, its name for a reader, and the headers that mean it.
_MEASURES = (
    ("ratio", "odds ratio", "a?or|oddsratios?|petoor"),
    ("ratio", "risk ratio", "a?rr|riskratios?|relativerisks?"),
    ("ratio", "hazard ratio", "[as]?hr|haz(ard)?ratios?"),
    ("ratio", "rate ratio", "a?irr|(incidence)?rateratios?"),
    (
        "ratio",
        "ratio",
        "ratio|exp(b|β|beta|coef|est|estimate)|prevalenceratio|rrr|rom|ratioofmeans",
    ),
    ("d", "Cohen's d", "d|cohens?d"),
    ("d", "Hedges' g", "g|hedges?s?g"),
    (
        "d",
        "standardised mean difference",
        "smd|(std|standardi[sz]ed)(meandiff(erence)?|diffinmeans)",
    ),
    ("difference", "mean difference", "w?md|meandiff(erence)?|differenceinmeans"),
    ("difference", "risk difference", "rd|riskdiff(erence)?"),
    ("difference", "", "diff(erence)?|slope"),
    ("fisher-z", "correlation", "fishers?z|zr"),
    (
        "coefficient",
        "",
        "yi|te|b|β|beta|(beta|regressions?)?(coeff?(icient)?s?|koeffizientb?)|"
        "(un)?standardi[sz]ed(b|beta|coefficients?b?)",
    ),
    ("", "", "(point|effect|parameter)?estimates?|est|es|effect(size)?|treatmenteffect|params"),
    ("", "", "schätz(er|ung|wert)|effekt(stärke)?|estimation|estimación|estimativa"),
    ("", "", _LIFT),
)
# Weak names are an estimate only where the row bears that out.
_WEAK = dict.fromkeys(("y", "mean", "value"), "") | dict.fromkeys(
    ("pr", "apr", "smr", "sir", "foldchange"), "ratio"
)
_QUALIFIERS = re.compile(
    r"\b((un|fully |age |multivariable |multivariate )?adj(usted)?|crude|robust|pooled|"
    r"multivaria(ble|te)|univaria(ble|te)|pct|m h|iv|fixed|random|of|the|for|with|and)\b"
)
_LEVEL = re.compile(r"(?<![\d.])(?:([5-9]\d(?:[.,]\d+)?) ?%|0?\.?(80|90|95|99)(?![\d.]))")
_PERCENTILE = re.compile(r"(?:ci|[xq])?\W*?(?:(0\.\d{2,3})\]?|(\d\d?(?:\.\d+)?) ?%|(\d\d?\.5)\.*)")
_INTERVAL = (
    "confidence|credible|conf|intervals?|l[ií]mite?s?|bounds?|borne|grenze|ci|cl|cri|ki|ic|asymp"
)
_SIDES = {
    "ci_low": (
        "lower|low|lwr|lb|ll|lcl|lci|llci|untere?|untergrenze|inf[eé]rie?[ou]re?",
        "l|lo|start|min|from",
    ),
    "ci_high": (
        "upper|high|upr|ub|ul|ucl|uci|ulci|obere?|obergrenze|sup[eé]rie?[ou]re?",
        "u|h|hi|up|end|max|to",
    ),
}
_SPREADS = {
    "se": r"b?s ?e|sei|(?:standard|std|st) ?(?:err(?:or)?s?|fehler)|erreur (?:type|standard)|"
    r"error (?:estándar|típico)|erro padrão|(?P<margin>margin error|moe)",
    "variance": "vi?|var|(?:sampling )?variance",
}
_TAIL_AREA = re.compile(r"(?:p|pr|prob) ?\(? ?[>≥] ?\|? ?[a-zχ]|p ?\([zt]\)|prob(?:[tzf]|chisq)$")
_TAILS = re.compile(r"(one|1|two|2) ?(?:tail(?:ed|s)?|sided)")
_WITH_DF = re.compile(r"(t|f|r|χ2|chi2) ?[(\[] ?(\d+(?:\.\d+)?)(?: ?[,;] ?(\d+(?:\.\d+)?))? ?[)\]]")
_ARMS = {
    "_o": r"^orig(inal)?[\W_]*|[\W_]*orig(inal)?\W*$|[\W_]o$",
    "_r": r"^rep(eat|lication)?[\W_]+|[\W_]*rep(eat|lication)?\W*$|[\W_]r$",
    "holdout_": r"^hold[\W_]?out[\W_]*|[\W_]*hold[\W_]?out\W*$",
}
PRINTED_LIMITS = re.compile(r"\d\.\d+ ?(?:to|[-–,;]) ?[-−]?\d*\.\d+(?!\d| ?%)")
"""Text with an interval's own numbers is a result, and no header."""
_LONGEST_HEADER = 200


class Meaning(NamedTuple):
    role: str = ""
    rank: int = 1
    """Of two columns for one role, 0 says more than 1, and 2 less."""
    scale: str = ""
    """Of an estimate: a `Scale`, or "coefficient" for what is rarely a ratio."""
    measure: str = ""
    of: str = ""
    """Of an se or a limit: the estimate that it names, as in `SE of log OR`."""
    level: float = math.nan
    is_margin: bool = False
    """Of an se: that the column holds half the width of an interval."""
    df: tuple[float, ...] = ()
    one_tailed: bool = False


@lru_cache(maxsize=4096)
def simplify(header: str) -> str:
    """`P-Value`, `p value` and `pValue` are one header."""
    return "".join(filter(str.isalnum, loosely(header)))


_ROLE_OF = {
    simplify(name): role for role, names in STATISTIC_ROLES.items() for name in (role, *names)
}


def statistic_roles(arm: str = "") -> Roles:
    """The roles that `read_rows` fills. It knows their headers itself."""
    return {in_arm(role, arm): () for role in STATISTIC_ROLES} if arm else STATISTIC_ROLES


def in_arm(role: str, arm: str) -> str:
    return arm + role if arm.endswith("_") else role + arm


def without_arm(header: str, arm: str) -> str | None:
    """`d` for `d (original)`. None for a header that is not of this arm."""
    if not arm:
        return header
    bare, found = re.subn(_ARMS[arm], "", header[:_LONGEST_HEADER], count=1, flags=re.IGNORECASE)
    return bare if found else None


@lru_cache(maxsize=4096)
def role_of(header: str) -> str:
    """With its arm, as in `se_o`; "" if it is unknown or only a weak sign."""
    for arm in (*_ARMS, ""):
        found = meaning(without_arm(header, arm) or "")
        if found.role and found.rank < 2 + (found.role != "estimate"):
            return in_arm(found.role, arm)
    return ""


@lru_cache(maxsize=4096)
def meaning(header: str) -> Meaning:
    if not 0 < len(header) <= _LONGEST_HEADER or PRINTED_LIMITS.search(header):
        return Meaning()
    # pandas and R number a repeated header.
    header = re.sub(r"(?<=[A-Za-z)])\.(\.\.\d)?\d$", "", header)
    text = loosely(header)
    if printed := _WITH_DF.fullmatch(text):
        df = tuple(float(part) for part in printed.groups()[1:] if part)
        return Meaning(_ROLE_OF[printed[1]], df=df)
    if header == "Prob.":
        # EViews' p. Without its point, it is more often a probability that was estimated.
        return Meaning("p", 3)
    if found := _p_value(text) or _percentile(text):
        return found
    level = _LEVEL.search(text)
    share = float((level[1] or level[2]).replace(",", ".")) / 100 if level else math.nan
    found = _limit(_words(header) + " ci" * bool(level)) or _spread(header) or _estimate(header)
    if not found and (role := _ROLE_OF.get(simplify(header)) or _interval(header)):
        found = Meaning(role, 0 if simplify(header) == simplify(role) else 1)
    return found._replace(level=share) if found else Meaning()


def _words(header: str) -> str:
    """Lower-case words, without a level or a qualifier."""
    spaced = loosely(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header))
    spaced = _LEVEL.sub(" ", re.sub(r"\bc\.i\b", "ci", spaced))
    return " ".join(_QUALIFIERS.sub("", " ".join(re.findall(r"[^\W_]+", spaced))).split())


def stems(header: str) -> set[str]:
    """What the header of this estimate's se may call it: `vi_r` goes with `yi_r`."""
    words = re.sub(rf"\b({_INTERVAL})\b", "", _words(header)).split()
    particular = (word for word in words if _ROLE_OF.get(word) != "estimate")
    return {"".join(words), "".join(particular)} - {"", "id"}


def _p_value(text: str) -> Meaning | None:
    if _TAIL_AREA.match(text):
        return Meaning("p")
    tails = _TAILS.search(" ".join(re.findall(r"[^\W_]+", text)))
    name = simplify(text).replace(simplify(tails[0]), "") if tails else simplify(text)
    if _ROLE_OF.get(name) != "p" and not (
        tails and name.endswith(("significancep", "exactsig", "asympsig"))
    ):
        return None
    if tails:
        is_one = tails[1] in ("one", "1")
        return Meaning("p", 4 if is_one else 0, one_tailed=is_one)
    return Meaning("p", {"p": 2, "sig": 3}.get(name, 1))


def _percentile(text: str) -> Meaning | None:
    """R's `2.5 %`, and statsmodels' `[0.025`."""
    if not (found := _PERCENTILE.fullmatch(text)):
        return None
    share = float(found[1]) if found[1] else float(found[2] or found[3]) / 100
    level = round(abs(1 - 2 * share), 6)
    if level not in (0.8, 0.9, 0.95, 0.99):
        return None
    return Meaning("ci_low" if share < 0.5 else "ci_high", level=level)


def _limit(words: str) -> Meaning | None:
    rest, named = re.subn(rf"\b({_INTERVAL})\b", "", words)
    for role, (sure, short) in _SIDES.items():
        joined = rf"(?:{_INTERVAL})+(?:{sure}|{short})|(?:{sure}|{short})(?:{_INTERVAL})+"
        sides = f"{sure}|{joined}" + f"|{short}" * bool(named)
        of, count = re.subn(rf"\b(?:{sides})\b", "", rest, count=1)
        if count:
            return Meaning(role, 1 if named or not of.strip() else 3, of=simplify(of))
    return None


def _spread(header: str) -> Meaning | None:
    if re.search(r"\w.*(\((se|s\.e\.)\)|±\s*se)\s*$", header, re.IGNORECASE) and _estimate(header):
        return None
    for role, names in _SPREADS.items():
        if found := re.search(rf"\b(?:{names})\b", words := _words(header)):
            of = simplify(words[: found.start()] + words[found.end() :])
            is_margin = found.lastgroup == "margin"
            rank = 3 if of else 0 if simplify(header) == role else 1 + is_margin
            return Meaning(role, rank, of=of, is_margin=is_margin)
    return None


def _estimate(header: str) -> Meaning | None:
    words = _words(header)
    if re.match(rf"({_INTERVAL}) ", words) and not _interval(header):
        return Meaning("ci", 3, of=simplify(re.sub(rf"\b({_INTERVAL})\b", "", words)))
    name = simplify(re.sub(rf"\b({_INTERVAL}|s ?e)\b", "", words))
    if name in _WEAK:
        return Meaning("estimate", 2, _WEAK[name])
    if found := _measure(name) or _measure(re.sub("(?<=ratio)est(imate)?$", "", name)):
        # A lift of 1.02% is no ratio.
        in_percent = not found.scale and _PERCENT.search(_LEVEL.sub("", header))
        scale = "coefficient" if in_percent else found.scale
        return found._replace(rank=0 if name in ("estimate", "yi") else 1, scale=scale)
    # A unit or a second name may follow: `Mean difference (kg)`, `Effect size (d)`.
    first, second, *_ = (simplify(_words(part)) for part in re.split(r"[(\[,]", f"{header},"))
    if len(first) > 1 and (found := _measure(first)):
        if second in ("log", "ln", "logscale"):
            return _measure("log" + first) or found
        inner = Meaning("estimate", scale="r") if second == "r" else _measure(second)
        return found if found.scale else inner or found
    # `Model 2 HR`, `Odds ratio for death`.
    if named := re.search(
        r"\b(a?[OHR]R|(?i:(odds|hazard|risk|rate) ratio))\b", header.replace("_", " ")
    ):
        found = _measure("log" * bool(re.search(r"\b(log|ln)\b", words)) + simplify(named[0]))
        return found and found._replace(rank=2)
    return None


def _measure(name: str) -> Meaning | None:
    bare = re.sub("^(log|ln)|(log|ln)$", "", name)
    for scale, measure, names in _MEASURES:
        if scale == "ratio" and bare != name and re.fullmatch(f"{names}|odds", bare):
            return Meaning("estimate", 1, "log-ratio", measure)
        if re.fullmatch(names, name):
            return Meaning("estimate", 1, scale, measure)
    return None


def _interval(header: str) -> str:
    words = _words(header)
    return "ci" if words and re.fullmatch(rf"(({_INTERVAL}|int) ?)+", words) else ""
