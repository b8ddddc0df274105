"""For pooling, every row needs an estimate and its se, printed or not."""

from contextlib import suppress

import numpy as np
from scipy import special

from replicast.errors import InputError
from replicast.numerics import tails
from replicast.spelling import spelled
from replicast.tables.effects import arm_columns, read_effects
from replicast.tables.rows.candidates import SAMPLE_ROWS
from replicast.tables.rows.estimates import Effect
from replicast.tables.rows.printed import typical
from replicast.tables.rows.reader import Reader
from replicast.tables.rows.statistics import Statistic
from replicast.tables.table import Table

_LARGEST_FISHER_Z = 3


class PoolingReader(Reader):
    for_pooling = True

    def __init__(self, table: Table, arm: str) -> None:
        super().__init__(table, arm)
        self.size = self.nothing
        """Of estimate over se, as the row's test gives it."""

    def _read_all(self, effect: Effect | None) -> None:
        is_settled = self.candidates.is_chosen("estimate") or (effect and effect.spreads)
        if not is_settled and self._read_arms(None):
            return
        super()._read_all(effect)
        if not effect:
            self._as_correlations()
            return
        self._derive_se()
        if self.measure in ("", "ratio") and not self.table.layout.scale:
            self._name_measure()

    def _take(self, found: Statistic, *, or_as_z: bool) -> None:
        self.size = np.where(np.isnan(self.size), found.size, self.size)
        super()._take(found, or_as_z=or_as_z)

    def _name_measure(self) -> None:
        """metafor's `yi` and RevMan's `Mean` are what the counts beside them give."""
        if len(self.table) > SAMPLE_ROWS or not arm_columns(self.table.grid.headers):
            return
        misfits = {}
        for measure in ("rr", "or", "g"):
            with suppress(InputError):
                if found := read_effects(self.table.sample(1), measure):
                    misfits[found.measure] = typical(np.abs(found.estimate - self.value) / found.se)
        slack = typical(self.seen.value_error / self.seen.se) if self.seen else 0
        if fitting := [name for name, misfit in misfits.items() if misfit < 0.001 + slack]:
            self.scale = "log-ratio" if fitting[0].endswith("ratio") else "d"
            self.measure = "ratio" if fitting[1:] else fitting[0]

    def _derive_se(self) -> None:
        """From the estimate's test, or from its n."""
        n = self.columns.get("n", self.nothing)
        if not (lacking := np.isnan(self.se) & ~np.isnan(self.value)).any():
            return
        size = self.size
        if self.from_p:
            df, z = self.statistics.df_of_estimates(self.candidates.numbers), self.from_p[1].z
            of_p = np.where(df > 0, -special.stdtrit(df, tails.p_from_z(z) / 2), z)
            size = np.where(np.isnan(size), of_p, size)
        se = np.abs(self.value) / size
        se = np.where(np.isfinite(se) & (se > 0), se, np.nan)
        if self.scale == "fisher-z":
            se = np.where(n > 3, tails.fisher_se(n), se)
        elif self.scale == "d" and "n" in self.columns:
            se = np.where(np.isnan(se), np.sqrt(self._group_term() + self.value**2 / (2 * n)), se)
        if count := int((lacking & ~np.isnan(se)).sum()):
            self.table.note(f"Rows without an se got one from their test or their n: {count:,}.")
        self.se = np.where(lacking, se, self.se)

    def _as_correlations(self) -> None:
        n = self.columns.get("n", self.nothing)
        statistics, columns = self.statistics, self.candidates
        test = self.columns.get("test", np.array(""))
        df = np.where(test == "F", self.columns.get("df2", np.nan), self.columns.get("df1", np.nan))
        has_df = np.isin(test, ("t", "r", "F"))
        z = dict(statistics.named).get("z")
        if (
            z
            and not (statistics.p or columns.is_chosen("z"))
            and not (self.z > _LARGEST_FISHER_Z).any()
        ):
            raise InputError(
                f"{self.table.source}: {columns.name(z)!r} could be Fisher's z or a statistic. "
                f"Give {spelled('scale', 'fisher-z')} for the first"
                + (f", or {columns.naming('z', z)} for the second." if "n" in self.columns else ".")
            )
        n = np.where(has_df, df + 2, n)
        size = np.where(has_df, np.arcsinh(self.size / np.sqrt(df)), self.size / np.sqrt(n - 3))
        self.value, self.se = size * self.sign, tails.fisher_se(np.where(n > 3, n, np.nan))
        if not np.isnan(self.value).all():
            self.scale, self.measure = "fisher-z", "correlation"
            r = dict(statistics.named).get("r")
            self.name = columns.name(r) if r and r.says.role == "r" else "r"
            if (~np.isnan(self.value) & (test != "r")).any():
                self.table.note("Each test was turned into a correlation, by its df or its n.")
