"""What experiment platforms call their columns, and their controls."""

import re

from replicast.numerics.arrays import loosely
from replicast.tables.vocabulary import ESTIMATE_ROLES, Roles, statistic_roles

HOLDOUT = "holdout_"

_ARMS = {
    "control": ("control", "baseline", "a", "c", "ctrl", "original", "champion"),
    "treatment": ("treatment", "variant", "b", "t", "test", "variation", "treated", "challenger"),
}
_MEASURES = {
    "n": (
        *("n", "visitors", "unique visitors", "users", "units", "impressions", "sample size"),
        *("count", "size", "trials", "samples", "exposures", "participants", "subjects"),
        *("assignments", "sessions", "visits", "recipients", "views", "denominator value"),
        *("delivered", "sent"),
    ),
    "successes": (
        *("successes", "unique conversions", "conversions", "clicks", "events", "converted"),
        *("converters", "conv", "orders", "purchases", "signups", "numerator value"),
    ),
    "rate": ("rate", "conversion rate", "conv rate", "cr", "cvr", "ctr", "click rate"),
    "mean": ("mean", "average", "avg", "per user value"),
    "sd": ("sd", "std", "stdev", "stddev", "standard deviation", "per user value std dev"),
    "variance": ("variance", "var"),
    "se": ("se", "std err", "standard error", "sem"),
}
_LIFTS = (
    *("log lift", "lift", "uplift", "relative lift", "improvement", "improvement value"),
    *("percent change", "relative change", "rel delta"),
)
_ARM_ROLES: Roles = {
    **_MEASURES,
    **{
        f"{arm}_{measure}": [
            name for a in arms for m in measures for name in (f"{a} {m}", f"{m} {a}")
        ]
        for arm, arms in _ARMS.items()
        for measure, measures in _MEASURES.items()
    },
}
AB_ROLES: Roles = {
    "test": (
        *("test", "test id", "experiment id", "experiment key", "experiment", "test name"),
        *("experiment name", "campaign id", "campaign", "campaign name", "flag key", "activity"),
        *("name", "id"),
    ),
    "name": ("test name", "experiment name", "campaign name"),
    "variant": (
        *("variant", "variation", "variant name", "variation name", "arm", "experiment group"),
        *("test group", "group", "group name", "treatment", "condition", "bucket", "branch"),
        *("version", "variant id", "variation id", "variant key", "variation key", "experience"),
    ),
    "is_control": ("is baseline", "is baseline variation", "baseline", "control"),
    "metric": ("metric name", "metric id", "metric key", "goal", "goal name", "kpi"),
    "time": (
        *("time since start", "snapshot", "snapshot date", "as of", "as of date", "date", "ds"),
        *("day", "days", "days since start", "week", "timestamp", "report date", "end time"),
    ),
    **statistic_roles(),
    **statistic_roles(HOLDOUT),
    **_ARM_ROLES,
    **{HOLDOUT + role: [HOLDOUT + name for name in names] for role, names in _ARM_ROLES.items()},
    "estimate": (*_LIFTS, *ESTIMATE_ROLES["estimate"]),
    "holdout_estimate": [HOLDOUT + name for name in (*_LIFTS, *ESTIMATE_ROLES["estimate"])],
}

_CONTROL = "control|ctrl|ctl|baseline|original"
_CONTROL_LABELS = (
    rf"({_CONTROL})( (group|arm|variant|variation))?",
    rf".*\b({_CONTROL})\b.*",
    "default|off|false|existing|current|champion|reference|status quo",
    "((variant|variation|version|group|arm|experience|v) ?)?[a0]",
)
GUESSED, NO_CONTROL = len(_CONTROL_LABELS) - 2, len(_CONTROL_LABELS)


def control_rank(label: str) -> int:
    """How surely a variant's label means the control: 0 for certain, up to `NO_CONTROL`."""
    words = " ".join(re.findall(r"[^\W_]+", loosely(label[:200])))
    ranks = (rank for rank, names in enumerate(_CONTROL_LABELS) if re.fullmatch(names, words))
    return next(ranks, NO_CONTROL)
