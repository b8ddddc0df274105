"""Each row's z, from the statistic in it that says most."""

from dataclasses import dataclass, replace

import numpy as np

from replicast.core.findings import Reading
from replicast.core.options import Scale, refuse_given
from replicast.numerics import tails
from replicast.numerics.arrays import Bools, Column, Floats
from replicast.tables import summaries, values
from replicast.tables.effects import Measure, read_effects
from replicast.tables.identifiers import row_labels
from replicast.tables.rows import printed
from replicast.tables.rows.agreement import Agreement
from replicast.tables.rows.candidates import SAMPLE_ROWS, Candidates
from replicast.tables.rows.effect_columns import EffectColumns
from replicast.tables.rows.estimates import Effect, Estimates, Seen
from replicast.tables.rows.printed import Span, typical
from replicast.tables.rows.statistics import Statistic, Statistics, z_of_t
from replicast.tables.table import Table

NOT_ESTIMABLE = "not estimable"
_ANALYSED_AS = {"ratio": "log-ratio", "correlation": "fisher-z"}
_MEASURE_OF = {"log-ratio": "ratio", "fisher-z": "correlation", "d": "standardised mean difference"}


@dataclass(frozen=True, eq=False)
class Rows:
    """A value for each row of a table, NaN where it has none."""

    estimate: Floats
    se: Floats
    """Both on the scale of the analysis: logs for ratios, and Fisher z for correlations."""
    scale: str
    """That scale: "difference", "d", "fisher-z", "log-ratio", or "" for unknown units."""
    measure: str
    """In words for a reader, or ""."""
    name: str
    """What to call the estimates: their header, or else the measure."""
    n: Floats
    reading: Reading
    columns: dict[str, Column]
    """What `Findings` keeps."""
    unusable: dict[str, Bools]
    """Rows to exclude, by reason."""

    @property
    def signed_z(self) -> Floats:
        return np.where(self.columns["sign"] < 0, -self.reading.z, self.reading.z)


class Reader:
    """Fills the rows that are still open from each of a table's statistics in turn."""

    for_pooling = False

    def __init__(self, table: Table, arm: str) -> None:
        self.table = table
        self.candidates = Candidates(table, arm)
        self.statistics = Statistics(self.candidates)
        self.estimates = Estimates(self.candidates, self.statistics)
        self.effect_columns = EffectColumns(self.estimates)
        self.agreement = Agreement(self.statistics, self.for_pooling)
        self.nothing = self.candidates.numbers(None)
        self.value = self.se = self.z = self.sign = self.nothing
        self.scale = self.measure = self.name = ""
        self.from_p: tuple[Bools, Reading] | None = None
        self.columns: dict[str, Column] = {}
        self.unusable: dict[str, Bools] = {}
        self.seen: Seen | None = None

    def read(self, presumed: Scale | None, measure: Measure | None) -> Rows:
        self._read_sizes()
        if not (measure and self._read_arms(measure)):
            refuse_given("without the counts or means of two arms", measure=measure)
            self._read_all(
                self.effect_columns.choose(for_pooling=self.for_pooling, presumed=presumed)
            )
        if not self.candidates.arm and 2 < len(self.table) <= SAMPLE_ROWS and self.name:
            self._find_summaries()
        self._explain_silence()
        return self._rows()

    def _read_all(self, effect: Effect | None) -> None:
        if effect:
            self._read_estimates(effect)
        self._read_tests()
        self._read_p()
        if "n" in self.columns and self.scale in ("d", "fisher-z") and self._open.any():
            self._test_by_size()
        is_silent = not (self.candidates.arm or self.for_pooling) and self._open.all()
        if is_silent and (seen := read_effects(self.table.sample(self.candidates.step))):
            self._read_arms("rr" if seen.scale == "log" else "difference")

    @property
    def _open(self) -> Bools:
        is_open = np.ones(len(self.z), bool) if self.z is self.nothing else np.isnan(self.z)
        return is_open & ~self.from_p[0] if self.from_p else is_open

    def _read_sizes(self) -> None:
        statistics, columns = self.statistics, self.candidates
        parts = [statistics.n] if statistics.n else [statistics.n1, statistics.n2]
        if all(parts):
            for part in parts:
                problem = "is not a sample size. Correct it, or empty the cell."
                columns.refuse((columns.numbers(part) <= 0) & bool(statistics.n), part, problem)
            n = statistics.sizes(columns.numbers)
            self.columns["n"] = n if statistics.n else np.where(n > 0, n, np.nan)
        elif wordy := [c for c in columns.in_words if c.says.role == "n"]:
            self.table.note(f"{columns.name(wordy[0])!r} holds words, so it was not read as n.")

    def _read_estimates(self, effect: Effect) -> None:
        (self.value, self.se), as_printed, empty = self.estimates.read(effect)
        columns, says = self.candidates, effect.estimate.says
        self.name, label = columns.name(effect.estimate), effect.printed_scale
        self.scale = _ANALYSED_AS.get(label, label)
        is_as_named = (
            self.scale == _ANALYSED_AS.get(says.scale, says.scale) or not self.table.layout.scale
        )
        self.measure = says.measure * is_as_named or _MEASURE_OF.get(self.scale, "")
        own_se = self.se if effect.form == "difference" else self.se / effect.slope(as_printed)
        self.columns |= {"estimate": as_printed, "se": own_se}
        if label:
            self.columns["estimate_scale"] = np.broadcast_to(
                np.array(label, dtype=object), len(empty)
            )
        if len(empty) <= summaries.MOST_ROWS_SEARCHED and np.isnan(as_printed).any():
            cells = self.table.grid.column(list(self.table.grid.headers).index(self.name))
            empty = empty | (np.isnan(as_printed) & values.are_not_estimable(cells))
        if empty.any():
            self.unusable[NOT_ESTIMABLE] = empty
        self.sign = np.sign(self.value)
        if not effect.spreads:
            return
        self.seen = self.estimates.seen(effect) if self._is_worth_seeing(effect) else None
        size = as_printed / own_se if effect.form == "r" and effect.has_se else self.value / self.se
        if self.seen and not self.agreement.stands(effect, self.seen):
            self.sign = self.nothing if self.agreement.is_overruled else self.sign
            return
        df = self.estimates.df(effect, columns.numbers)
        if self.seen and not (df > 0).any():
            df = self.agreement.df_of_interval(effect, self.seen)
        self.statistics.check_t_df(df, ~np.isnan(size))
        if self.seen:
            self.agreement.compare(effect.estimate, self.seen.z(loosely=True), self.seen.lacks_df)
        self._take(Statistic("t", size, df, self.nothing), or_as_z=True)

    def _is_worth_seeing(self, effect: Effect) -> bool:
        return (
            self.statistics.is_tested
            or (effect.has_interval and effect.has_se)
            or len(self.table) > 2
        )

    def _read_tests(self) -> None:
        statistics = self.statistics
        for at, (kind, column) in enumerate(statistics.named):
            if not (is_open := self._open).any():
                return
            if kind not in "zt" and statistics.p and np.isnan(statistics.seen[at].df1).all():
                continue
            found = statistics.checked(kind, column, is_open)
            if kind == "t" and found.lacks_df.all() and not (statistics.p or self.name):
                if "n" not in self.columns:
                    continue
                self.table.note("A t without df was given n − 2, as for two groups.")
                found = found._replace(df1=self.columns["n"] - 2)
            if statistics.p:
                seen = statistics.seen[at]
                has_se = self.seen is not None
                is_used = is_open[:: self.candidates.step] & (has_se | ~seen.lacks_df)
                ends = (np.where(is_used, end, np.nan) for end in seen.z_span())
                self.agreement.compare(column, Span(*ends), seen.lacks_df)
            if kind in "zt":
                # Some programs print a t without its sign.
                sign = np.sign(found.value)
                if self.sign is not self.nothing:
                    sign = np.where(is_open & ~np.isnan(sign) & ~(self.sign < 0), sign, self.sign)
                self.sign = sign
            self._take(found, or_as_z=bool(self.seen or (self.name and not statistics.p)))

    def _take(self, found: Statistic, *, or_as_z: bool) -> None:
        """`or_as_z`: a t without df is a z, as estimate over se is."""
        is_first = self.z is self.nothing
        has_df = found.kind != "z" and not np.isnan(found.df1).all()
        z = found.z() if has_df or found.kind == "z" else self.nothing
        if or_as_z and found.kind == "t":
            z = np.where(np.isnan(found.df1), found.value, z) if has_df else found.value
        taken = ~np.isnan(z) if is_first else self._open & ~np.isnan(z)
        if found.kind == "r":
            self.sign = np.where(taken, np.sign(z), self.sign)
        self.z = np.abs(z) if is_first else np.where(taken, np.abs(z), self.z)
        if has_df and (taken := taken & ~np.isnan(found.df1)).any():
            parts = {"statistic": found.value, "df1": found.df1}
            for name, part in (parts | {"df2": found.df2} if found.kind == "F" else parts).items():
                self.columns[name] = np.where(taken, part, self.columns.get(name, np.nan))
            kind = np.array(found.kind, dtype=object)
            self.columns["test"] = np.where(taken, kind, self.columns.get("test", ""))

    def _read_p(self) -> None:
        if self.statistics.p is None:
            return
        wanted = self._open
        is_mismatched = len(self.table) <= SAMPLE_ROWS and (self.agreement.mismatches == 1).any()
        coarse = self._coarse_sizes()
        if not (wanted.any() or self.agreement.hidden_df > 0 or is_mismatched or coarse):
            return
        reading, columns = self.statistics.read_p(wanted)
        p = printed.span_of_p(reading, columns["p"])
        if is_mismatched:
            self.columns["consistent"] = 1 - self.agreement.mismatches
        if coarse:
            agrees = (printed.gap(coarse, p) == 0) & (p.high - p.low < coarse.high - coarse.low)
            self.z = np.where(agrees, np.clip(self.z, p.low, p.high), self.z)
        if self.agreement.hidden_df > 0:
            lacks_df = np.isnan(self.columns.get("df1", np.nan))
            as_t = lacks_df & printed.could_be_t(Span(self.z, self.z), p)
            # A p such as .000 is only a bound, and the other rows tell the df.
            beyond = lacks_df & np.isinf(p.high) & (self.z > p.low)
            self.z = self.z.copy()
            self.z[beyond] = np.maximum(
                z_of_t(self.z[beyond], np.array(self.agreement.hidden_df)), p.low[beyond]
            )
            name = self.candidates.name(self.statistics.p)
            self.table.note(f"{name!r} allows for df that the table lacks, so it gave the test.")
            wanted = wanted | as_t
        self.columns |= columns
        self.from_p = wanted & ~np.isnan(reading.low), reading

    def _coarse_sizes(self) -> Span | None:
        """1.02 (0.99 to 1.05) leaves z so open that its p says more."""
        if self.seen is None or len(self.table) > SAMPLE_ROWS or self.statistics.named:
            return None
        z = self.seen.z(loosely=True)
        return z if typical(z.high - z.low) > 0.1 else None

    def _test_by_size(self) -> None:
        """An effect in known units, with its n, stands for a t test."""
        n = self.columns["n"]
        if self.scale == "d":
            t = self.value / np.sqrt(self._group_term())
            if not self.statistics.n1 and (self._open & ~np.isnan(t)).any():
                self.table.note("Each d was taken to compare two groups of equal size.")
        else:
            t = tails.t_from_r(np.tanh(self.value), n - 2)
        # Not through a subclass, which would take this t for a printed one.
        Reader._take(
            self, Statistic("t", t, np.where(n > 3, n - 2, np.nan), self.nothing), or_as_z=False
        )

    def _group_term(self) -> Floats:
        """1/n₁ + 1/n₂."""
        statistics, read = self.statistics, self.candidates.numbers
        if statistics.n1 and statistics.n2:
            return 1 / read(statistics.n1) + 1 / read(statistics.n2)
        return 4 / self.columns["n"]

    def _read_arms(self, measure: Measure | None) -> bool:
        if (found := read_effects(self.table, measure)) is None:
            return False
        self.value, self.se, self.sign = found.estimate, found.se, np.sign(found.estimate)
        self.name = self.measure = found.measure
        self.table.count_as_unused("n1", "n2")
        is_d = found.measure.startswith("Hedges")
        self.scale = "log-ratio" if found.scale == "log" else "d" if is_d else "difference"
        scale = np.broadcast_to(np.array(self.scale, dtype=object), len(self.table))
        self.columns |= {
            "estimate": self.value,
            "se": self.se,
            "estimate_scale": scale,
            "n": found.n,
        }
        df = found.n - 2 if found.measure == "mean difference" else self.nothing
        self._take(Statistic("t", self.value / self.se, df, self.nothing), or_as_z=True)
        return True

    def _find_summaries(self) -> None:
        rounding = np.zeros(len(self.table))
        if self.seen:
            errors = np.fmax(self.seen.value_error, self.seen.se_error)
            rounding = np.nan_to_num(errors / self.seen.se)
        weights = self.candidates.seen(next(iter(self.candidates.of("weight")), None))
        labels = row_labels(self.table.grid)
        if labels is not None and self.for_pooling:
            named = summaries.labelled_as_summaries(labels)
            self._exclude(named & ~named.all(), summaries.A_SUMMARY)
        value = np.where(self.unusable.get(summaries.A_SUMMARY, False), np.nan, self.value)
        n = self.columns.get("n", self.nothing)
        found = summaries.pools_of_neighbours(value, self.se, rounding, weights, n, labels)
        self._exclude(found, summaries.A_SUMMARY)

    def _exclude(self, rows: Bools, reason: str) -> None:
        if rows.any():
            self.unusable[reason] = self.unusable.get(reason, False) | rows

    def _explain_silence(self) -> None:
        """If nothing could be read, say why where the reason is known."""
        columns = self.candidates
        if self.table.has("text") or not (columns.in_words or self.statistics.unnamed):
            return
        if self._open.all():
            if question := self.statistics.ask_for_kind():
                raise question
            for column in columns.in_words:
                if column.says.role == "p":
                    columns.bound("p", column).p_values(columns.role("p"))
                elif column.says.rank == 0:
                    columns.numbers(column)

    def _rows(self) -> Rows:
        z = self.z if self.z.flags.writeable else self.z.copy()
        reading = Reading(z, z, z)
        if self.from_p:
            taken, from_p = self.from_p
            reading = from_p if taken.all() else Reading(*(np.where(taken, p, z) for p in from_p))
        rows = Rows(
            *(self.value, self.se, self.scale, self.measure, self.name),
            self.columns.get("n", self.nothing),
            reading,
            self.columns | {"sign": self.sign},
            self.unusable,
        )
        if not self.unusable:
            return rows
        lost = np.where(np.any(list(self.unusable.values()), axis=0), np.nan, 1)
        reading = Reading(*(part * lost for part in reading))
        return replace(rows, estimate=self.value * lost, se=self.se * lost, reading=reading)
