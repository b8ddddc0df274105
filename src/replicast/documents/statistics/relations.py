"""The many ways of printing =, <, <=, > and >=."""

from functools import lru_cache

from replicast.documents.statistics.typography import SPACE

SIGN = (
    rf"(?:[<>]{SPACE}(?:or|/){SPACE}=|={SPACE}(?:or|/)?{SPACE}[<>≤]|<bc>|[<>]{SPACE}=|<<|[=<>≤≥¼~]"
    r"|&[lg][te];|\\[lg]eq?\b)"
)
WORDS = (
    r"(?:(?:less|smaller|lower|greater|larger|higher|more)\sthan(?:\sor\sequal\sto)?"
    r"|below|under|above|equals?(?:\sto)?)"
)
# What some publishers' fonts turn the signs into.
_DAMAGED = {"b": "<", "!": "<", "\\": "<", "N": ">", "p": "=", "<bc>": "="}


@lru_cache(maxsize=256)
def relation_of(sign: str) -> str:
    """One of =, <, <=, > and >= for any way of writing it."""
    sign = sign.strip()
    if sign in _DAMAGED:
        return _DAMAGED[sign]
    # "p = <.001" fills in a form; it does not mean "at most".
    or_equal = any(mark in sign for mark in ("=", "≤", "≥", "equal", "e;", "\\")) and sign != "= <"
    if any(mark in sign for mark in ("<", "≤", "&l", "\\l", "less", "small", "low", "under")):
        return "<=" if or_equal else "<"
    if any(mark in sign for mark in (">", "≥", "&g", "\\g", "than", "above")):
        return ">=" if or_equal else ">"
    return "="
