"""What the cells of a series hold: the shape that its headers allow, and that its cells fit."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan, log

from replicast.documents.document import Cell
from replicast.documents.paper_tables.headings import Heading, Shape, heading_of
from replicast.documents.paper_tables.layout import Series, joined
from replicast.documents.paper_tables.legend import Legend
from replicast.documents.paper_tables.printed import Number, is_not_significant, numbers_in

Parts = dict[str, list[Number]]
"""A cell's numbers by kind. A p without a number is one that is not significant."""

INTERVAL: Shape = ("estimate", "limit", "limit")
_STARS = re.compile(r"[*∗⁎]")
_SURELY_P = re.compile(r"(?i)\bp\W{0,2}(?:val|for\b|trend)|\bsig|^prob\.?$")
_LIKE_P = re.compile(r"^(?:[<≤] ?[0O]?\W0[0-5]|.?0?[.,·]\S{0,3}\ufffd|0?\ufffd\d\d)")
_ELEMENTS = {"pH", "K", "Ca", "Mg", "Na", "Fe", "Zn", "Cu", "Cd", "Hg", "Cr", "Ni", "Mn"}
_OVER_P_VALUES = re.compile(r"(?i)\(p.?values?\)$|^p.?values? (?:for|of) ")
_WORTH_OF_BRACKETS = 4
_OWN_P = re.compile(r"\d\W+[pP] ?[=<>≤]")
_DESCRIBED = re.compile(r"SD|\([^-–,]*%\)")
_REMARK = re.compile(r"(?<=\d)[^\d%]*$")


@dataclass
class Role:
    series: Series
    place: int
    heading: Heading
    parts: list[Parts | None]
    """For each cell, None where it does not fit."""
    flags: tuple[str, ...] = ()
    is_named: bool = True
    """False where only the legend tells what it holds."""


@dataclass(frozen=True)
class RoleFinder:
    legend: Legend
    decimal_comma: bool

    def named(self, every: Sequence[Series], uses_legend: bool) -> list[Role]:
        roles: list[Role] = []
        names = {series.path[-1] for series in every if series.path}
        for place, series in enumerate(every):
            if series.path[-1:] in (["P"], ["Pb"]) and len(names & _ELEMENTS) > 1:
                continue
            if series.continues and roles and self._extend(roles[-1], series, place):
                continue
            headings = list(self._headings(series, uses_legend))
            # After the p of all groups come those of each pair.
            follows_p = roles and roles[-1].place == place - 1 and roles[-1].heading.shape == ("p",)
            if follows_p and uses_legend and _is_of_a_pair(series):
                headings = [Heading(("p",))]
            if role := self._best(series, place, headings):
                roles.append(role)
            elif promised := [h for h in headings[:1] if h.shape[1:] or _is_surely_p(series)]:
                # Its cells may be completed by the next series, or else be listed as unread.
                roles.append(Role(series, place, promised[0], [None] * len(series.cells)))
        return roles

    def unnamed(
        self, columns: Mapping[int, Series], is_regression: bool, has_stars: bool
    ) -> Iterator[Role]:
        """Estimates under the names of models or groups, as the legend explains them."""
        measure = self.legend.measure or "coefficient" * is_regression
        shapes = [INTERVAL] * self.legend.has_intervals
        if is_regression or measure == "correlation":
            cells = [cell for series in columns.values() for cell in series.cells]
            shapes += [*self._bracketed(cells, presumes_errors=is_regression), INTERVAL]
        if measure:
            level = self.legend.level
            headings = [Heading(s, measure, "t", level, in_brackets=True) for s in shapes]
        elif self.legend.holds_p_values:
            headings = [Heading(("p",))]
        else:
            return
        for place, series in columns.items():
            role = self._best(series, place, headings)
            if role and not (has_stars and _holds_means(role)):
                parts = [
                    p if p and _is_centred(p, role.heading.scale) else None for p in role.parts
                ]
                yield replace(role, parts=parts, is_named=False)

    def _headings(self, series: Series, uses_legend: bool) -> Iterator[Heading]:
        """The nearest header's shape comes first, then those that outer headers add to it."""
        path = series.path
        own = [heading_of(text) for text in path]
        if not own or own[-1].shape == ("n",):
            yield from own[-1:]
            return
        if not any(heading.shape for heading in own):
            return
        whole = heading_of(" ".join(path))
        is_under_p = any(h.shape == ("p",) for h in own) or any(
            map(_OVER_P_VALUES.search, path[:-1])
        )
        if is_under_p and not own[-1].describes and own[-1].measure != "correlation":
            yield Heading(("p",))
        is_mean_effect = whole.measure and re.match(r"(?:LS )?[Mm]e(?:di)?an(?!.*S\.?D)", path[-1])
        if own[-1].describes and not own[-1].shape and not is_mean_effect:
            return
        for start in reversed(range(len(path))):
            heading = heading_of(" ".join(path[start:]))
            if (heading.measure in ("effect", "unnamed") and whole.scale) or (
                heading.measure and whole.measure == "logged"
            ):
                heading = heading._replace(measure=whole.measure)
            if isnan(heading.level):
                heading = heading._replace(level=whole.level)
            shape = heading.shape
            if shape[:3] == ("limit", "limit", "estimate"):  # 95% CI for the difference
                yield heading._replace(shape=shape[:2])
            elif shape[:2] == ("limit", "estimate"):
                yield heading._replace(shape=shape[:1])
            yield heading
            if shape[-1:] in (("limit",), ("se",)) and any(
                _OWN_P.search(c.text) for c in series.cells
            ):
                yield heading._replace(shape=(*shape, "p"))
            if shape == ("estimate",) and not heading.describes:
                yield heading._replace(shape=INTERVAL)
                is_coefficient = heading.measure in ("beta", "coefficient", "logged")
                is_plain = uses_legend and not any(h.describes for h in own)
                for more in self._bracketed(series.cells, is_coefficient) if is_plain else ():
                    yield heading._replace(shape=more, test="t", in_brackets=True)
            if "p" in shape:
                yield Heading(("p",))

    def _bracketed(self, printed: Sequence[Cell], presumes_errors: bool) -> Iterator[Shape]:
        """An estimate and what follows it in brackets: by the legend, or else by its stars."""
        cells = [(numbers_in(c.text, self.decimal_comma), c.text) for c in printed]
        for brackets in dict.fromkeys(
            tuple(dict.fromkeys(n.bracket for n in numbers[1:])) for numbers, _ in cells
        ):
            meanings = [self.legend.bracketed.get(bracket, ()) for bracket in brackets]
            if brackets == ("(", "[") and not meanings[1]:
                meanings[1] = INTERVAL[1:]
            if meanings and all(meanings):
                yield ("estimate", *(kind for meaning in meanings for kind in meaning or ()))
            elif meanings == [()] and brackets[0]:
                pairs = [(n[0].value, n[1].value, text) for n, text in cells if len(n) == 2]
                if any(_STARS.search(text) for _, _, text in pairs):
                    yield from (("estimate", kind) for kind in _kind_by_stars(pairs))
                elif presumes_errors:
                    yield "estimate", "statistic" if any(pair[1] < 0 for pair in pairs) else "se"

    def _best(self, series: Series, place: int, headings: Sequence[Heading]) -> Role | None:
        best, most = None, 0
        for heading in {h.shape: h for h in reversed(headings) if h.shape}.values():
            parts = [self._parts(cell, heading) for cell in series.cells]
            count = sum(map(bool, parts))
            # Below the coefficients stand many lone numbers, such as N and R².
            count *= _WORTH_OF_BRACKETS if heading.in_brackets else 1
            is_earlier = best is None or headings.index(heading) < headings.index(best.heading)
            if count > most or (count and count == most and is_earlier):
                best, most = Role(series, place, heading, parts), count
        if best is None or not ("p" in best.heading.shape or best.heading.shape == ("limit",)):
            return best
        filled = sum(bool(numbers_in(cell.text)) for cell in series.cells)
        if best.heading.shape == ("limit",):  # Low and High may also be groups.
            return None if 2 * most < filled else best
        # P is also phosphorus and placebo, whose numbers only sometimes look like p-values.
        is_bare = best.heading.shape == ("p",) and not _is_surely_p(series)
        has_decimals = any(n.decimals for parts in best.parts if parts for n in parts["p"])
        if (is_bare and not has_decimals) or most < filled * (0.7 if is_bare else 0.3):
            return None
        start = next((i for i, t in enumerate(series.path) if "p" in heading_of(t).shape), 0)
        return replace(best, flags=self.legend.flags_of(" ".join(series.path[start:])))

    def _extend(self, role: Role, series: Series, place: int) -> bool:
        """Take in a column that holds the rest of each cell, such as an upper limit."""
        cells = [joined(a, b) for a, b in zip(role.series.cells, series.cells, strict=True)]
        wider = replace(role.series, cells=cells)
        headings = [h for h in self._headings(wider, True) if len(h.shape) > 1]
        better = self._best(wider, place, headings) if role.place == place - 1 else None
        if better and _numbers_read(better) > _numbers_read(role):
            role.heading, role.parts = better.heading, better.parts
        elif any(role.parts) or role.place != place - 1:
            return False
        role.series, role.place = wider, place
        return True

    def _parts(self, cell: Cell, heading: Heading) -> Parts | None:
        shape = heading.shape
        if not cell.text or "\ufffd" in cell.text:
            return None
        if shape == ("p",) and is_not_significant(cell.text):
            return {"p": []}
        text = _REMARK.sub("", cell.text[:80]) if shape == ("p",) else cell.text
        numbers = numbers_in(text, self.decimal_comma, "df" in shape)
        if "df" in shape and len(numbers) == len(shape) + 1:
            shape = (*shape[: shape.index("df")], "df", *shape[shape.index("df") :])
        elif shape == ("p",) and all(n.decimals and not n.bracket for n in numbers):
            shape *= 1 if re.search(r"\d\W+[pP]\b|±", text) else len(numbers) or 1
        if len(numbers) != len(shape) or "credible" in shape:
            return None
        if heading.in_brackets and (
            _DESCRIBED.search(cell.text) or not all(n.bracket for n in numbers[1:])
        ):
            return None
        parts: Parts = {}
        for kind, number in zip(shape, numbers, strict=True):
            parts.setdefault(kind, []).append(number)
        return parts if _is_possible(parts) else None


def _is_surely_p(series: Series) -> bool:
    """Under a bare P, a threshold or a damaged decimal tells as much as the word `value`."""
    return bool(_SURELY_P.search(series.name)) or any(_LIKE_P.match(c.text) for c in series.cells)


def _is_of_a_pair(series: Series) -> bool:
    if " vs" not in series.name or heading_of(series.name).shape:
        return False
    numbers = (number for cell in series.cells for number in numbers_in(cell.text))
    return all(0 <= n.value <= 1 and n.decimals > 1 and not n.bracket for n in numbers)


def _numbers_read(role: Role) -> int:
    return sum(len(numbers) for parts in role.parts if parts for numbers in parts.values())


def _is_possible(parts: Parts) -> bool:
    values = {kind: [number.value for number in numbers] for kind, numbers in parts.items()}
    if not all(0 <= p <= 1 for p in values.get("p", ())) or min(values.get("se", [0])) < 0:
        return False
    # A whole number after a precise estimate counts something, such as lags.
    if any(
        not se.decimals and e.decimals > 1
        for se in parts.get("se", ())
        for e in parts.get("estimate", ())
    ):
        return False
    if len(values.get("limit", ())) < 2:
        return True
    if len({limit.bracket for limit in parts["limit"]} - {""}) > 1:
        return False
    low, high = values["limit"]
    return low <= values.get("estimate", [low])[0] <= high


def _holds_means(role: Role) -> bool:
    """Among stars, a coefficient several times its error would have one too."""
    cells = [
        (parts, cell)
        for parts, cell in zip(role.parts, role.series.cells, strict=True)
        if parts and "se" in parts
    ]
    large = sum(abs(parts["estimate"][0].value) > 4 * parts["se"][0].value for parts, _ in cells)
    return 2 * large > len(cells) and not any(_STARS.search(cell.text) for _, cell in cells)


def _is_centred(parts: Parts, scale: str) -> bool:
    """A median with its quartiles is seldom in the middle, and an estimate is."""
    if scale == "correlation" and abs(parts["estimate"][0].value) > 1:
        return False
    if "limit" not in parts:
        return True
    numbers = [*parts["estimate"], *parts["limit"]]
    slack = 10.0 ** -min(number.decimals for number in numbers)
    value, low, high = (number.value for number in numbers)
    if scale == "ratio":
        if low <= 0 or value > 30:
            return False
        value, low, high, slack = log(value), log(low), log(high), slack / low
    return abs(2 * value - low - high) <= 0.25 * (high - low) + slack


def _kind_by_stars(pairs: Sequence[tuple[float, float, str]]) -> list[str]:
    """Of a standard error, a t and a p, the one under which the starred are the significant."""
    agreeing = Counter(se=0, statistic=0, p=0)
    for value, second, text in pairs:
        # A first star may stand for 10% or for 5%.
        if _STARS.search(text):
            fits = abs(value) > 1.5 * second >= 0, abs(second) > 1.6, 0 <= second <= 0.1
        else:
            fits = abs(value) <= 2.1 * second, abs(second) < 2.1, 0.05 <= second <= 1
        agreeing.update(dict(zip(agreeing, fits, strict=True)))
    kind = max(agreeing, key=agreeing.__getitem__)
    return [kind] * (agreeing[kind] >= 0.7 * len(pairs))
