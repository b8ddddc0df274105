"""Which rows of an export belong together: a test's control, its variants and its snapshots."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from replicast.core.account import Account
from replicast.core.options import refuse_given
from replicast.errors import InputError
from replicast.experiments.headers import GUESSED, NO_CONTROL, control_rank
from replicast.numerics.arrays import Bools, Column, Floats, Ints, Labels, clusters, group, loosely
from replicast.render.phrases import listed
from replicast.spelling import spelled
from replicast.tables.table import Table

_EARLIER = "an earlier snapshot"
_APART = (("test", "tests"), ("variant", "variants"), ("time", "snapshots"))
_STEADY = 0.8


class Comparisons:
    """Each row's control, and why a row is left out. `numbers` is (arms, measures, rows)."""

    def __init__(
        self,
        table: Table,
        groups: Ints,
        numbers: Floats,
        *,
        has_control_rows: bool,
        control: str | None,
    ) -> None:
        self._table, self._numbers, self._has_control_rows = table, numbers, has_control_rows
        self._reasons = np.full(len(table), "", dtype=object)
        self.labels = self._read_labels()
        blank = np.full(len(table), "", dtype=object)
        names = self.labels.get("test", blank)
        self.tests = _codes(groups, group(names)[0] if has_control_rows else clusters(names))
        self.families = self.tests
        """A test with its reruns."""
        self._variants = _codes(self.tests, group(self.labels.get("variant", blank))[0])
        self._times = blank
        if table.has("time") and self._variants.max() + 1 < len(table):
            self._times = table.labels("time")
        self._moments = _codes(self.tests, group(self._times)[0])
        self._exclude_repeats()
        self._is_control = np.zeros(len(table), dtype=bool)
        self._controls: Ints | None = None
        if has_control_rows:
            self._pair_with_controls(control)
            return
        refuse_given("to a table whose controls have no rows of their own", control=control)
        codes, variants = group(self.labels.get("variant", blank))
        is_named = np.array([control_rank(name) < NO_CONTROL for name in variants])[codes]
        self.exclude(
            "a control", is_named & np.isnan(numbers).any(axis=1).all(axis=0) & self._is_lift
        )

    @property
    def account(self) -> Account:
        account = self._table.account
        for reason in filter(None, dict.fromkeys(self._reasons.tolist())):
            account = account.exclude(reason, self._table.rows[self._reasons == reason])
        return account

    def exclude(self, reason: str, rows: Bools) -> None:
        self._reasons[rows & self._is_open] = reason

    def with_controls(self, numbers: Floats) -> Floats:
        if self._controls is None:
            return numbers
        return np.concatenate([numbers[..., self._controls], numbers])

    def control_rows(self, variants: Ints) -> Ints:
        at = variants[:0] if self._controls is None else np.unique(self._controls[variants])
        return self._table.rows[at]

    def latest(self) -> Ints:
        """The rows that count: of each variant's cumulative snapshots, the last."""
        at = np.flatnonzero(self._is_open)
        if len(np.unique(self._variants[at])) < len(at):
            order = max(self._in_time(at), key=self._growth)
            if self._growth(order) < _STEADY:
                raise InputError(
                    f"{self._table.source} has several rows for a variant, but they do not grow "
                    f"with {self._table.header('time')!r} as cumulative snapshots would. Add up "
                    "each variant's rows if they are single days, or give each rerun its own name."
                )
            earlier = np.zeros(len(self._table), dtype=bool)
            earlier[order[:-1]] = np.diff(self._variants[order]) == 0
            self.exclude(_EARLIER, earlier)
        at = np.flatnonzero(self._is_open)
        if self._controls is not None:
            idle = self._is_control & (self._reasons == "")
            idle[self._controls[at]] = False
            is_live = np.isin(self.tests, self.tests[at])
            self._reasons[idle] = np.where(is_live[idle], _EARLIER, "a control without a variant")
        return at

    @property
    def _is_open(self) -> Bools:
        is_open: Bools = (self._reasons == "") & ~self._is_control
        return is_open

    @property
    def _is_lift(self) -> bool:
        return bool(self._numbers.shape[1] == 2)

    @property
    def _sizes(self) -> Floats:
        """What grows as a test runs."""
        sizes: Floats = -self._numbers[0, 1] if self._is_lift else self._numbers[-1, 0]
        return sizes

    def _read_labels(self) -> dict[str, Labels]:
        table, roles = self._table, ("test", "name", "variant")
        # One column has one role, and a column of groups has no other.
        taken = {table.header(role) for role in ("by", "metric") if table.has(role)}
        found = {}
        for role in roles:
            if table.has(role) and table.header(role) not in taken:
                taken.add(table.header(role))
                found[role] = table.labels(role, merge_case=role == "variant")
        if self._has_control_rows and "test" in found and (found["test"] == "").any():
            table.note("A row without a test's name belongs to the test above it.")
            above = np.maximum.accumulate(np.arange(len(table)) * (found["test"] != ""))
            found |= {role: found[role][above] for role in roles[:2] if role in found}
        return found

    def _exclude_repeats(self) -> None:
        """A row may be a copy or, with the same control, another variant. Else it is a puzzle."""
        table, places = self._table, _codes(self._moments, self._variants)
        if places.max() + 1 == len(table):
            return
        arms = [_codes(*np.nan_to_num(arm, nan=-1)) for arm in self._numbers]
        self._reasons[~_is_first(_codes(places, *arms))] = "a copy of another row"
        repeated = (self._reasons == "") & ~_is_first(places)
        if len(arms) == 2 and "variant" not in self.labels and not any(self._times):
            self._variants = np.arange(len(table))
            repeated &= _is_first(_codes(places, arms[0]))
        if repeated.any() and self._are_reruns(places, repeated):
            table.note(
                f"{repeated.sum():,} rows repeat a test's name with other numbers. They count as "
                "reruns: tests of their own, but not independent ones."
            )
            self.tests = _codes(self.tests, arms[0])
            self._variants = np.arange(len(table))
        elif repeated.any():
            second = int(repeated.argmax())
            first = int(np.argmax(places == places[second]))
            name = ", ".join(repr(labels[second][:60]) for labels in self.labels.values())
            remedies = [
                f"{spelled('by', 'NAME')} for metrics or segments",
                *(f"{spelled('column', {role: 'NAME'})} for {what}" for role, what in _APART),
            ]
            unnamed = f" If they only share a name, give {spelled('column', {'test': 'none'})}."
            raise InputError(
                f"{table.source}: rows {table.rows[first]} and {table.rows[second]} are both {name}"
                f". Name the column that tells them apart: {listed(remedies, last='or')}."
                + unnamed
                * (not self._has_control_rows)
            )

    def _are_reruns(self, places: Ints, repeated: Bools) -> bool:
        """Whether the rows that repeat a name are few, or fairly few and unlike snapshots."""
        if self._has_control_rows or any(self._times) or repeated.mean() > 0.3:
            return False
        at = np.flatnonzero(self._reasons == "")
        at = at[np.argsort(places[at], kind="stable")]
        steps = np.diff(self._sizes[at])[repeated[at[1:]]]
        return bool(repeated.mean() < 0.1 or max(np.mean(steps > 0), np.mean(steps < 0)) < _STEADY)

    def _pair_with_controls(self, named: str | None) -> None:
        table = self._table
        codes, labels = group(self.labels["variant"])
        ranks = np.array(list(map(control_rank, labels)))
        if {"c", "t"} <= set(loose := np.array(list(map(loosely, labels)))) and ranks.min() > 3:
            ranks[loose == "c"] = GUESSED
        if named is not None:
            if loosely(named) not in loose:
                remedy = f"is {named!r}. Choose {listed(labels, last='or')}."
                raise InputError(remedy, option="control")
            ranks = np.where(
                loose == loosely(named), -1, np.where(ranks < GUESSED, ranks, NO_CONTROL)
            )
        ranks = ranks[codes]
        if table.has("is_control") and named is None:
            ranks = np.where(table.flags("is_control"), 0, NO_CONTROL)
        ranks[~self._is_open] = NO_CONTROL
        surest = np.full(self.tests.max() + 1, NO_CONTROL - 1)
        np.minimum.at(surest, self.tests, ranks)
        found = ranks == surest[self.tests]
        counts = np.bincount(self._moments, found)[self._moments]
        if np.mean(counts == 1) < 0.5:
            raise InputError(
                f"{table.source}: in most tests, no one variant is plainly the control. They are "
                f"{listed(labels)}. Name it with {spelled('control', labels[0])}."
            )
        self.exclude("its test has no control", counts == 0)
        self.exclude("its test has two controls", counts > 1)
        self._is_control = found & (counts == 1)
        if guessed := np.unique(self.labels["variant"][found & (ranks >= GUESSED)]).tolist():
            table.note(f"{listed(list(map(repr, guessed)), last='or')} was taken as the control.")
        control_of = np.zeros(self._moments.max() + 1, dtype=np.intp)
        control_of[self._moments[self._is_control]] = np.flatnonzero(self._is_control)
        self._controls = control_of[self._moments]

    def _in_time(self, at: Ints) -> Iterator[Ints]:
        """The rows by variant and time, under each way to read the times."""
        codes, labels = group(self._times[at])
        for times in _readings(labels):
            yield at[np.lexsort((times[codes], self._variants[at]))]

    def _growth(self, order: Ints) -> float:
        """The share of steps in which the sample grew."""
        steps = np.diff(self._sizes[order])[np.diff(self._variants[order]) == 0]
        # A test that has ended stands still, but so do days of one size: neither is evidence.
        return float((np.sum(steps > 0) + 1e-9) / (np.sum(steps != 0) + 2e-9))


def _readings(labels: list[str]) -> list[Column]:
    """Numbers, numbered words such as `Day 3`, or dates with the day or the month first."""
    with suppress(ValueError):
        words = "".join(map(chr, range(ord("a"), ord("z") + 1))) + " _"
        return [np.array([float(t.lower().strip(words).replace(",", ".")) for t in labels])]
    import pandas as pd

    found = (
        pd.to_datetime(labels, format=form, dayfirst=day_first, errors="coerce", utc=True)
        for form, day_first in (("ISO8601", False), ("mixed", False), ("mixed", True))
    )
    dates = [times.tz_localize(None).to_numpy() for times in found if not times.hasnans]
    return dates or [np.arange(len(labels))]


def _codes(*parts: Column) -> Ints:
    """Number the distinct combinations from 0."""
    codes = np.zeros(len(parts[0]), dtype=np.intp)
    for part in parts:
        joined = codes * len(codes) + np.unique(part, return_inverse=True)[1]
        codes = np.unique(joined, return_inverse=True)[1]
    return codes


def _is_first(codes: Ints) -> Bools:
    is_first = np.zeros(len(codes), dtype=bool)
    is_first[np.unique(codes, return_index=True)[1]] = True
    return is_first
