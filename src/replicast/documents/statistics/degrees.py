"""Degrees of freedom and sample size: `(1, 1,204)`, `(2, N = 90)`, `, d.f. = 28`."""

from functools import lru_cache
from math import isnan, nan
from typing import NamedTuple

from replicast.documents.statistics.search import compiled
from replicast.documents.statistics.typography import NUMBER, has_decimal_comma, number

DF = r"\d{1,9}(?:[.,]\d{1,6}){0,3}"
_AFTER = (
    r"\s?[,;(\[]?\s?(?:with |on )?(?:(?:(?P<df>d\.?\s?f\.?|DF|D\.F\.)|[nN])\s?[=:]?\s?"
    rf"(?P<count>{DF}(?:(?:, | and |/){DF}(?![\d.]*\s?%))?)"
    rf"|(?P<leading>{DF}(?:(?:, | and ){DF})?) (?:d\.?f\b\.?|DF|degrees? of freedom))"
)
_BEFORE = rf"\b(?:(?P<df>d\.?f\.?)|[nN]) ?= ?(?P<count>{DF}(?:, {DF})?)[,;] $"
_WITHOUT_DF = ("z", "U", "W", "tau")


class Counts(NamedTuple):
    listed: tuple[float, ...] = ()
    n: float = nan

    def for_test(self, test: str) -> tuple[float, float, float] | None:
        """df1, df2 and n, or None if the test cannot have such degrees of freedom."""
        listed, n = self.listed, self.n if self.n > 2 else nan
        if not listed or test in _WITHOUT_DF:
            return nan, nan, n
        if 0 in listed or len(listed) > 2:
            return None
        if test == "F":
            return (listed[0], listed[1], n) if len(listed) == 2 else None
        if len(listed) == 1:
            return listed[0], nan, n
        if test == "chi2":
            return listed[0], nan, listed[1]
        # Some write a t test's degrees of freedom as they would an F test's.
        return (listed[1], nan, n) if listed[0] == 1 else None


@lru_cache(maxsize=1024)
def read_counts(printed: str, test: str, decimal_comma: bool) -> Counts:
    """A comma may list two numbers, group thousands or mark decimals; the test says which."""
    df_text, *sample = compiled(r"[Nn]\s?[=p¼]").split(printed.replace("l", "1").replace("I", "1"))
    if test != "F":
        df_text = compiled(r"(?<=\d) (?=\d{3}\b)").sub("", df_text)
    items = compiled(DF).findall(df_text)
    if len(items) == 1 and "," in items[0]:
        is_thousands = test != "chi2" and not has_decimal_comma(items[0])
        if test == "F" or not (is_thousands or decimal_comma):
            items = items[0].split(",", 1)
    if any(item.count(".") > 1 or "," in item.partition(".")[2] for item in items):
        return Counts((0.0,))
    return Counts(tuple(number(item)[0] for item in items), _first_number("".join(sample)))


def counts_beside(
    text: str, start: int, end: int, counts: Counts, test: str, decimal_comma: bool
) -> tuple[int, int, Counts]:
    """Add what is listed around a statistic, and widen its span to match."""
    listed, n = counts
    while detail := compiled(_AFTER).match(text, end):
        is_df = detail["df"] or detail["leading"]
        if is_df and not listed:
            listed = read_counts(detail["count"] or detail["leading"], test, decimal_comma).listed
        elif not is_df and isnan(n):
            n = _first_number(detail["count"])
        else:
            break
        end = detail.end()
    if not listed and (detail := compiled(_BEFORE).search(text, max(start - 20, 0), start)):
        if detail["df"]:
            start, listed = detail.start(), read_counts(detail["count"], test, decimal_comma).listed
        elif test in ("r", "rho") and isnan(n):
            start, n = detail.start(), _first_number(detail["count"])
    return start, end, Counts(listed, n)


def _first_number(printed: str) -> float:
    first = compiled(NUMBER).search(printed)
    return number(first[0])[0] if first else nan
