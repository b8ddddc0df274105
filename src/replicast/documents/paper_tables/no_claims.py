"""The tests in a table that claim nothing: intercepts, and comparisons of groups at baseline."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from math import isnan

from replicast.documents.document import PaperTable
from replicast.documents.statistics.records import Estimate

BASELINE, INTERCEPT = "a baseline comparison", "an intercept"
INTERCEPT_ROW = re.compile(
    r"(?i)(?:^\d?|: |, )\W*(?:constant|intercept|_?cons|const|cut(?:point)? ?\d|baseline level)"
    r"(?:\W{1,3}[γβαbu]\d\d?)?\W*$"
)

_AT_THE_START = (
    r"baseline\b|pre-?treatment char|after matching"
    r"|at (?:the )?(?:pre-?test|beginning|start|(?:study )?entry|enrol|randomi)"
)
_SAMPLE = re.compile(
    rf"(?i){_AT_THE_START}|demographic|\bbalance|randomi[sz]ation check|general (?:data|informa)"
    r"|(?:patient|participant|sample|subject|population|group)s?\W{1,2}characteristics"
    r"|(?:characteristics|covariates?(?: means)?|statistics) (?:by|across) "
    r"(?:experiment|treatment|arm|condition)"
    r"|homogeneity (?:of|test)(?! var)|attrition (?:by|across)|orthogonality"
)
_OF_PEOPLE = re.compile(r"(?i)\b(?:age|sex|gender|(?:fe)?males?|(?:wo)?men|BMI|weight)\b")
_BY_DESIGN = re.compile(
    rf"(?i){_AT_THE_START}|\bbalance|random|intervention|experiment|placebo|match"
    r"|\b(?:in|ex)cluded|drop|respond|complet"
)
_CONTRAST = re.compile(
    r"(?i)\bwithout\b|\bby\b|according to|\bnon-?[a-z]|\bversus|\bvs\b|did not|\bcontrol"
)
_OUTCOMES = re.compile(
    r"chang|outcome|associat|regress|predict|follow|\bafter(?! match)|\beffects? o|correlat"
    r"|\brisk of|\bodds|from baseline|baseline (?:and|to) "
    r"(?!(?:clinical |demographic )?(?:char|demo|clin))"
    r"|\bpost|hazard|multivari|univari|operating char|^(?:intra)?operative"
    r"|(?:by|according to) (?:\S+ ){0,3}characteristics|relation(?:ship)? (?:to|betw)",
    re.IGNORECASE,
)
_AT_BASELINE = re.compile(
    r"(?:^|: |, | (?=pre-?test))(?:at )?(?:baseline|week 0|0 weeks?|day 0"
    r"|(?:pre|before)(?:-? ?(?:the )?"
    r"(?:test|treatment|intervention|training|therapy|op(?:erative)?))?)"
    r"(?: p\b\S*(?: value)?| \W*[a-z]?| \(?mean[^()]*\)?)?$",
    re.IGNORECASE,
)
_OF_TERMS = re.compile(r"(?i)ANCOVA|covariance|subjects effects|regression")
_IN_NOTES = re.compile(r"(?i)(?:each (?:cell|column)|dependent variable) is\b")


class NoClaims:
    def __init__(self, table: PaperTable, is_trial: Callable[[], bool]) -> None:
        self._table, self._caption, self._is_trial = table, table.caption[:200], is_trial

    def reason(self, label: str, headers: Sequence[str], estimate: Estimate | None) -> str:
        """Why the finding of a cell is no claim, or ""."""
        header = " ".join(headers)
        is_eviews_constant = (label, header) == ("C", "Coefficient")
        if is_eviews_constant or any(map(INTERCEPT_ROW.search, (label, header))):
            return INTERCEPT
        if _OUTCOMES.search(header) or (estimate and estimate.scale == "correlation"):
            return ""
        is_estimate = estimate is not None and not isnan(estimate.low)
        if self._describes_sample and not is_estimate:
            return BASELINE
        # In a model, the baseline is a covariate or the name of a condition.
        is_named = any(map(_AT_BASELINE.search, (label, header, *headers[-1:])))
        return BASELINE * (is_named and not _OF_TERMS.search(self._caption))

    @cached_property
    def _describes_sample(self) -> bool:
        """Groups that nobody assigned, such as those who died and who lived, may really differ."""
        caption = self._caption
        if _OUTCOMES.search(caption) or _IN_NOTES.search(self._table.notes):
            return False
        if not _SAMPLE.search(caption):
            labels = " ".join(row[0].text for row in self._table.rows if row)
            if "characteristics" not in caption.lower() or not _OF_PEOPLE.search(labels):
                return False
        return bool(_BY_DESIGN.search(caption)) or not _CONTRAST.search(caption) or self._is_trial()
