"""A row's test statistics and its p."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from replicast.core.findings import Reading, reading_of_p
from replicast.errors import InputError
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.tables.rows.candidates import Candidate, Candidates
from replicast.tables.rows.printed import Span, gap, misfit_to_p, span, span_of_p, typical
from replicast.tables.vocabulary import simplify

_KINDS = {"z": "z", "t": "t", "r": "r", "f": "F", "chi2": "chi2"}
_TYPES = {**_KINDS, **dict.fromkeys(("chisq", "chisquare", "χ2", "x2", "q", "qb", "qw"), "chi2")}
_RELATIONS = ("=", "<", "<=", ">", ">=", "ns", "")
_OF_HETEROGENEITY = ("q", "i2", "tau2")
_AGREES = 0.02

Read = Callable[[Candidate | None], Floats]


class Statistic(NamedTuple):
    """A value for each row: NaN where it has no test of this kind."""

    kind: str
    value: Floats
    df1: Floats
    df2: Floats

    def z(self, value: Floats | None = None) -> Floats:
        """With the value's sign. NaN without the df that it needs."""
        value = self.value if value is None else value
        if self.kind == "z":
            return value
        if self.kind == "F":
            return tails.z_from_log_p(tails.log_p_from_f(value, self.df1, self.df2))
        if self.kind == "chi2":
            return tails.z_from_log_p(tails.log_p_from_chi2(value, self.df1))
        t = tails.t_from_r(np.clip(value, -1, 1), self.df1) if self.kind == "r" else value
        return z_of_t(t, self.df1)

    def z_span(self) -> Span:
        """A t without df counts as a z."""
        ends = span(self.value)
        return Span(*(np.where(self.lacks_df, end, self.z(end)) for end in ends))

    @property
    def size(self) -> Floats:
        """Of the estimate over its se, where the test is of one estimate."""
        if self.kind in ("F", "chi2"):
            return np.where(self.df1 == 1, np.sqrt(self.value), np.nan)
        return np.abs(tails.t_from_r(self.value, self.df1) if self.kind == "r" else self.value)

    @property
    def lacks_df(self) -> Bools:
        return np.isnan(self.df1) & (self.kind == "t")


def z_of_t(t: Floats, df: Floats) -> Floats:
    return np.where(np.isinf(df), t, tails.z_from_t(t, df))


class Statistics:
    """Settles, on the sample, which column is p and what kind of test each other column holds."""

    def __init__(self, columns: Candidates) -> None:
        self.columns = columns
        self.df, self.df1, self.df2, self.n1, self.n2 = map(
            columns.one, ("df", "df1", "df2", "n1", "n2")
        )
        if (
            self.df
            and columns.of("se")
            and (columns.seen(self.df) == 1).all()
            and not columns.is_chosen("df")
        ):
            # SAS prints the one df of each coefficient, and not those of its t.
            self.df = self.df if columns.of("chi2") else None
        self.n = columns.one(
            "n", lambda n: typical(np.abs(columns.seen(n) - self.t_df(columns.seen)))
        )
        self.named = [(kind, c) for role, kind in _KINDS.items() if (c := columns.one(role))]
        self.types = self._types()
        self.unnamed = columns.one("statistic")
        if self.types and not self.unnamed:
            named = (c for c in columns.all if simplify(c.header) == "value")
            self.unnamed = next((c.under("statistic") for c in named), None)
        if self.types and self.unnamed:
            self.named += [(kind, self.unnamed) for kind in _KINDS.values()]
        each_p, estimates = columns.of("p"), columns.of("estimate")
        each_p = columns.next_to(estimates[0], each_p) if estimates else each_p
        self.p = columns.one("p", self._misfit_of_p, each_p)
        if self.unnamed and not self.types and (kind := self._kind_of(self.unnamed)):
            self.named.append((kind, self.unnamed))
        self.named.sort(key=lambda named: list(_KINDS.values()).index(named[0]))

    @property
    def is_tested(self) -> bool:
        return bool(self.p or self.named)

    def t_df(self, read: Read) -> Floats:
        """The df that belong to a t, and not to a chi-square or an F's numerator."""
        if self.df2 or not self.df:
            return np.where(np.isnan(read(self.df2)), read(self.df1), read(self.df2))
        return read(self.df)

    def df_of_estimates(self, read: Read) -> Floats:
        """NaN where estimate over se is a z: beside a z, or where the df are another test's."""
        kinds = {kind for kind, _ in self.named}
        is_anothers = any(simplify(c.header) in _OF_HETEROGENEITY for c in self.columns.all)
        if "t" not in kinds and (is_anothers or kinds & {"z", "chi2"} or "F" in kinds):
            return read(self.df2 if "F" in kinds else None)
        return self.t_df(read)

    def sizes(self, read: Read) -> Floats:
        if self.n or not (self.n1 and self.n2):
            return read(self.n)
        return read(self.n1) + read(self.n2)

    def statistic(self, kind: str, column: Candidate, *, in_sample: bool) -> Statistic:
        columns = self.columns
        read: Read = columns.seen if in_sample else columns.numbers
        value = read(column)
        if self.types and column == self.unnamed:
            types = self._labels("test_type", self.types, in_sample)
            names = [name for name in set(types.tolist()) if _TYPES.get(simplify(name)) == kind]
            value = np.where(np.isin(types, names), value, np.nan)
        if relation := columns.one("statistic_relation"):
            is_exact = np.isin(self._labels("statistic_relation", relation, in_sample), ("=", ""))
            value = np.where(is_exact, value, np.nan)
        df1 = df2 = read(None)
        if column.says.df:
            df1, df2 = (np.full(len(value), df) for df in (*column.says.df, np.nan)[:2])
        elif kind == "F" and self.df2:
            df1, df2 = read(self.df1 or self.df), read(self.df2)
        elif kind == "chi2":
            df1 = read(self.df1 or self.df)
        elif kind == "r" and (self.n or self.n1) and column != self.unnamed:
            df1 = self.sizes(read) - 2
        elif kind in ("t", "r"):
            df1 = self.t_df(read)
        return Statistic(kind, value, df1, df2)

    def checked(self, kind: str, column: Candidate, wanted: Bools) -> Statistic:
        """The whole column, with its bad cells refused in the `wanted` rows."""
        found, refuse = self.statistic(kind, column, in_sample=False), self.columns.refuse
        if kind == "z":
            return found
        wanted = wanted & ~np.isnan(found.value)
        if kind == "r":
            bad = wanted & (np.abs(found.value) >= 1)
            refuse(bad, column, "is not a usable r. It must lie between -1 and 1.")
            refuse(wanted & (found.df1 < 2), self.n, "is too small. An r needs 4 or more.")
        elif kind == "t":
            self.check_t_df(found.df1, wanted)
        else:
            refuse(wanted & (found.value < 0), column, "cannot be negative. Correct it.")
            for df, place in ((found.df1, self.df1 or self.df), (found.df2, self.df2)):
                refuse(wanted & (df <= 0), place, "must be above zero. Correct it.")
        return found

    def check_t_df(self, df: Floats, wanted: Bools) -> None:
        column = self.df2 or self.df or self.df1
        self.columns.refuse(wanted & (df <= 0), column, "must be above zero. Correct it.")
        if column and self.columns.table.grid.column(column.at).dtype == object:
            # The two df of an F test, such as 1,40, would pass for a decimal comma.
            cells = self.columns.table.grid.column(column.at)
            two_df = wanted & (df > 1) & (df < 2)
            two_df[two_df] = ["," in str(cell) for cell in cells[two_df]]
            self.columns.refuse(two_df, column, "is not the df of a t test. Give that one number.")

    @cached_property
    def seen(self) -> list[Statistic]:
        return [self.statistic(kind, column, in_sample=True) for kind, column in self.named]

    @cached_property
    def seen_p(self) -> Span:
        return self._span_of(self.p)

    def read_p(self, wanted: Bools) -> tuple[Reading, dict[str, Column]]:
        assert self.p
        return self._read_p(self.p, wanted, in_sample=False)

    def ask_for_kind(self) -> InputError | None:
        """For a column `statistic` that nothing else in the row explains."""
        if not self.unnamed or any(column == self.unnamed for _, column in self.named):
            return None
        kinds = ["z", *["t", "chi2"] * bool(self.df), *["f"] * bool(self.df2)]
        choices = " or ".join(self.columns.naming(kind, self.unnamed) for kind in kinds)
        return InputError(
            f"{self.columns.table.source} does not say which statistic "
            f"{self.columns.name(self.unnamed)!r} is. Name it with {choices}."
        )

    def _types(self) -> Candidate | None:
        """A column that names each row's test, as statcheck's does."""
        columns = self.columns
        others = (c for c in columns.all if simplify(c.header) in ("test", "statistic", "type"))
        for column in (*columns.of("test_type"), *others):
            if columns.sample.grid.column(column.at).dtype == object:
                names = self._labels("test_type", column, True)[:200].tolist()
                if 2 * sum(simplify(name) in _TYPES for name in names) > len(names):
                    return column
        return None

    def _labels(self, role: str, column: Candidate, in_sample: bool) -> Column:
        table = self.columns.bound(role, column, in_sample=in_sample)
        return table.labels(self.columns.role(role), identifies=False)

    def _misfit_of_p(self, p: Candidate) -> float:
        ranges = self._span_of(p)
        misfits = [typical(gap(found.z_span(), ranges)) for found in self.seen]
        del self.seen
        return min((misfit for misfit in misfits if misfit >= 0), default=np.nan)

    def _kind_of(self, column: Candidate) -> str | None:
        """The test under which a bare `statistic` gives the row's p. Beside an estimate, a t."""
        for kind in ("t", "z", "F", "chi2") if self.p else ():
            found = self.statistic(kind, column, in_sample=True)
            misfit = np.where(found.lacks_df, np.nan, gap(found.z_span(), self.seen_p))
            # Small values of a t pass for a z.
            share = 0.99 if kind == "z" and self.columns.of("estimate") else 0.7
            if np.mean(misfit < _AGREES) > share * np.mean(misfit >= 0):
                return kind
        if not self.columns.of("estimate"):
            return None
        found = self.statistic("t", column, in_sample=True)
        if self.p and typical(misfit_to_p(found.z_span(), self.seen_p, found.lacks_df)) > 0.2:
            return None
        return "t" if self.p or self.columns.of("se") or self.columns.of("ci_low") else None

    def _span_of(self, column: Candidate | None) -> Span:
        nothing = self.columns.seen(None)
        if column is None:
            return Span(nothing, nothing)
        reading, printed = self._read_p(column, np.isnan(nothing), in_sample=True)
        if self.columns.table.holds_options:
            # Read as exact, it was still rounded by whoever typed it.
            decimals = -np.log10(2 * (span(printed["p"]).high - printed["p"]))
            reading = reading_of_p(np.log(printed["p"]), printed["p_relation"], decimals)
        return span_of_p(reading, printed["p"])

    def _read_p(
        self, column: Candidate, wanted: Bools, *, in_sample: bool
    ) -> tuple[Reading, dict[str, Column]]:
        columns, role = self.columns, self.columns.role("p")
        table = columns.bound("p", column, in_sample=in_sample)

        def flags(name: str) -> Bools:
            found = columns.one(name)
            beside = columns.bound(name, found, in_sample=in_sample) if found else table
            return beside.flags(columns.role(name))

        p, relation, decimals = table.p_values(role)
        if found := columns.one("p_relation"):
            stated = self._labels("p_relation", found, in_sample)
            if not in_sample:
                unknown = wanted & ~np.isin(stated, _RELATIONS)
                columns.refuse(unknown, found, "is not one of =, <, <=, >, >= and ns.")
            relation = np.where(stated == "", relation, stated)
        if np.isin(p[~np.isnan(p)], (0, 1)).all() and (p == 0).any():
            table.refuse(wanted & (p == 1), role, "is a yes or no. Name the column of p-values.")
        if columns.of("truncated") or column.header.endswith("<"):
            relation[(flags("truncated") | column.header.endswith("<")) & (relation == "=")] = "<"
        if found := columns.one("p_decimals"):
            given = columns.seen(found) if in_sample else columns.numbers(found)
            decimals = np.where(np.isnan(given), decimals, given)
        if table.holds_options:
            table.refuse(
                (p <= 0) | (p > 1),
                role,
                "is no p. Give one above 0 and up to 1, or a bound such as '<.001'.",
            )
            decimals = np.full(len(p), np.inf)
        if (zero := wanted & (p == 0) & (relation == "=") & np.isfinite(decimals)).any():
            table.note(f"A p of 0 was read as p < {0.5 / 10 ** decimals[zero].min():.1g}.")
        printed: dict[str, Column] = {"p": p, "p_relation": relation, "p_decimals": decimals}
        if columns.of("one_tailed") or column.says.one_tailed:
            printed["one_tailed"] = flags("one_tailed") | column.says.one_tailed
        log_p = np.log(np.where((p >= 0) & (p <= 1), p, np.nan))
        return reading_of_p(log_p, relation, decimals, printed.get("one_tailed")), printed
