"""Columns that are named for a model or an outcome, and not for the numbers that they hold."""

import re
from dataclasses import replace

from replicast.documents.paper_tables.headings import heading_of
from replicast.documents.paper_tables.layout import EMPTY, Block, Series
from replicast.documents.paper_tables.no_claims import INTERCEPT_ROW
from replicast.documents.paper_tables.roles import Role, RoleFinder

_NO_COEFFICIENT = re.compile(
    r"^(?:[\w.-]+ ){0,3}(?:mean|median|average of)\b(?! ?[a-z]{3})|^mean (?:of|dep|in|for|outcome)"
    r"|\bR ?[\^-]?(?:[2²]|squared)|\bF[- ]?(?:stat|test)|observations|likelihood|\b[AB]IC\b"
    r"|residual|variance|\bsigma|\bp[- ]?val|person-years|\bcases\b"
    r"|\brange$|χ ?\^?[2²]|\(p\)|hansen|sargan|hausman|\bwald\b|^AR ?\(\d\) test",
    re.IGNORECASE,
)
FIT = re.compile(
    r"(?i)^(?:observations|[AB]IC\b|log.?lik|F.stat(?!us)|S\.E\. of|sum squared"
    r"|(?:adj\S* |pseudo.)?R ?[\^-]?(?:[2²]|squared))"
)
_STARRED = re.compile(r"[*∗] ?[(\[][-−]?\d*\.\d[^%]*$")
_PANEL = re.compile(r"Panel [A-Z]\b")
_OF_A_TIME = re.compile(r"(?i)before|after")
_DESCRIBES = re.compile(r"(?i)\b(?:means?|mean/se|s\.?d|std\.? dev\w*)\W*$|^(?:control|baseline)$")
_SUMMARY = re.compile(r"(?i)summary|descriptive|\bmeans\b|characteristics|\bbalance")


def with_model_columns(
    named: list[Role], caption: str, block: Block, finder: RoleFinder
) -> list[Role]:
    """Two signs make a table one of regressions. Otherwise its legend must name the measure."""
    legend, labels = finder.legend, [row.name for row in block.rows]
    has_fit = any(FIT.match(label) or INTERCEPT_ROW.search(label) for label in labels)
    is_starred = any(_STARRED.search(cell.text) for one in block.columns for cell in one.cells)
    signs = (
        legend.is_regression,
        any(legend.bracketed.values()),
        has_fit or (is_starred and any(map(_PANEL.match, labels))),
        block.numbers_models,
        block.is_stacked,
        is_starred,
    )
    is_surely = legend.is_regression or (has_fit and is_starred)
    is_regression = sum(signs) >= 2 and (is_surely or not _SUMMARY.search(caption[:100]))
    # Its columns may then be named for their outcomes, such as "Change in average pay".
    has_models = is_regression and (
        (block.is_stacked and (has_fit or block.numbers_models or is_starred))
        or (legend.bracketed.get("(") == ("se",) and (is_starred or len(named) < 2))
    )
    filled = [role for role in named if any(role.parts)]
    is_explained = is_regression or legend.measure or legend.holds_p_values
    if not has_models and (
        not is_explained or any("estimate" in r.heading.shape[:-1] for r in filled)
    ):
        return named
    taken = {0, *(role.place for role in filled)}
    is_other = [_NO_COEFFICIENT.search(label) for label in labels]
    others = {
        place: replace(
            s, cells=[EMPTY if no else c for c, no in zip(s.cells, is_other, strict=True)]
        )
        for place, s in enumerate(block.columns)
        if place not in taken and not _describes(s, has_models, has_fit)
    }
    return sorted(
        [*named, *finder.unnamed(others, is_regression, is_starred)], key=lambda r: r.place
    )


def _describes(column: Series, has_models: bool, has_fit: bool) -> bool:
    if not has_fit and _OF_A_TIME.fullmatch(column.name):
        return True
    if has_models:
        return any(map(_DESCRIBES.search, column.path))
    return any(heading_of(header).describes for header in column.path)
