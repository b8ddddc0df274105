"""Whether a row's estimate, statistic and p agree, and which to read where they do not."""

import numpy as np
from scipy import special

from replicast.errors import InputError
from replicast.numerics.arrays import Bools, Floats
from replicast.tables.rows import printed
from replicast.tables.rows.candidates import Candidate
from replicast.tables.rows.estimates import Effect, Seen
from replicast.tables.rows.printed import Span, typical
from replicast.tables.rows.statistics import Statistics

_MISMATCH = 0.15
_NEGLIGIBLE = 0.05
_STANDARDISED = ("d", "fisher-z", "correlation")


class Agreement:
    """Compares columns in the sample, and keeps what that showed."""

    def __init__(self, statistics: Statistics, for_pooling: bool) -> None:
        self.statistics, self.for_pooling = statistics, for_pooling
        self.candidates, self.table = statistics.columns, statistics.columns.table
        self.mismatches = np.full(len(self.candidates.sample), np.nan)
        self.hidden_df = np.nan
        """The df that the p-values imply, where the table prints none."""
        self.is_overruled = False
        """Whether the estimate is not what the row tests, so that even its sign says nothing."""

    def stands(self, effect: Effect, seen: Seen) -> bool:
        """Whether estimate over se gives z, and not a printed statistic that says it better."""
        z = seen.z(loosely=not effect.has_se)
        for (kind, column), found in zip(self.statistics.named, self.statistics.seen, strict=True):
            theirs = found.z_span()
            if kind == "r" or np.isnan(theirs.low).all():
                continue
            apart = printed.gap(z, theirs)
            if not printed.is_mostly(apart > 0.5 + 0.2 * np.minimum(theirs.low, 3), apart >= 0):
                is_coarse = typical(z.high - z.low) > 2 * typical(theirs.high - theirs.low) + 0.02
                shifts = np.abs(seen.value / seen.se) - found.size
                is_coarse &= bool((np.abs(shifts) > _NEGLIGIBLE).any())
                is_whole = not (np.isnan(theirs.low) & ~np.isnan(z.low)).any()
                # The se of a d or an r is not that of its test.
                is_better = is_coarse or (effect.printed_scale in _STANDARDISED and kind == "t")
                return not (is_better and is_whole and typical(apart) < 0.3)
            misfit = printed.misfit_to_p(theirs, self.statistics.seen_p, found.lacks_df)
            mine = printed.misfit_to_p(z, self.statistics.seen_p, True)
            if typical(mine) < _MISMATCH or self.candidates.is_chosen("estimate"):
                continue
            if self.for_pooling or not typical(misfit) < _MISMATCH:
                raise self._contradiction(effect.estimate, column, int(np.argmax(apart > 0.5)))
            estimate, name = map(self.candidates.name, (effect.estimate, column))
            self.table.note(
                f"{estimate!r} over its se is not the row's test, so {name!r} was read."
            )
            self.is_overruled = True
            return False
        return True

    def df_of_interval(self, effect: Effect, seen: Seen) -> Floats:
        """An interval that is wider than its se implies belongs to a t."""
        width = typical(seen.width)
        is_alike = typical(np.abs(seen.width - width)) < 0.01
        if self.statistics.p or effect.is_ratio or not (1.005 < width < 2.2 and is_alike):
            return self.candidates.numbers(None)
        tail = (1 + np.nan_to_num(effect.spreads["ci_low"].says.level, nan=0.95)) / 2
        df = float(special.stdtridf(tail, width * special.ndtri(tail)))
        self.table.note(f"The intervals are those of a t with about {df:.0f} df, and were read so.")
        return np.full(len(self.table), df)

    def compare(self, column: Candidate, z: Span, lacks_df: Bools) -> None:
        """A `t` may be a time and a `z` a coordinate. The p beside them gives that away."""
        statistics, columns = self.statistics, self.candidates
        if statistics.p is None:
            return
        misfit = printed.misfit_to_p(z, statistics.seen_p, lacks_df)
        as_t = lacks_df & printed.could_be_t(z, statistics.seen_p)
        if (misfit >= 0).any():
            columns.bound("p", statistics.p).count_as_used(columns.role("p"))
        is_known = np.isnan(self.mismatches) & ~np.isnan(misfit)
        self.mismatches[is_known] = ((misfit > _MISMATCH) & ~as_t)[is_known]
        conflicts = printed.plainly_contradict(z, statistics.seen_p)
        is_mostly = printed.is_mostly(conflicts & ~as_t, misfit >= 0)
        if is_mostly and not columns.is_chosen(column.says.role):
            raise self._contradiction(column, statistics.p, int(conflicts.argmax()))
        if (conflicts & ~as_t).any():
            name, first = columns.name(column), columns.sample.rows[(conflicts & ~as_t).argmax()]
            if not self.table.holds_options:
                self.table.note(
                    f"Where {name!r} contradicts {columns.name(statistics.p)!r}, first in row "
                    f"{first}, {name!r} was read."
                )
        if as_t.sum() > np.sum(z.high < statistics.seen_p.low - 0.02):
            self.hidden_df = printed.likeliest_df(z, statistics.seen_p)

    def _contradiction(self, first: Candidate, second: Candidate, at: int) -> InputError:
        columns = self.candidates
        one, other = columns.name(first), columns.name(second)
        keep = columns.naming(second.says.role, None)
        if first.says.role == "estimate" and self.statistics.p and self.statistics.named:
            keep = columns.naming("estimate", first)
        drop = f"{columns.naming(first.says.role, None)} to read {other!r}"
        if self.for_pooling and first.says.role == "estimate":
            role = next(r for r in ("se", "variance", "ci_low") if columns.of(r) or r == "ci_low")
            drop = f"{columns.naming(role, None)} to take the se from {other!r}"
        return InputError(
            f"{self.table.source}, row {columns.sample.rows[at]}: the columns {one!r} and "
            f"{other!r} contradict each other, here and in most rows. Give {drop}, or {keep} to "
            f"read {one!r}."
        )
