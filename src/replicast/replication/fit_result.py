"""What do these pairs say about the literature that they came from?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from replicast.core.estimates import Columns, Estimate, Records
from replicast.errors import InputError
from replicast.numerics.arrays import Floats, blocks
from replicast.numerics.posterior import Posterior
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import PairModel
from replicast.replication.models.pairs import Pairs

if TYPE_CHECKING:
    import xarray

_DRAWS_A_STUDY = 1024


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PairFit(Result):
    model: PairModel
    pairs: Pairs
    posterior: Posterior
    parameters: Mapping[str, Estimate]
    real_among_published: Mapping[str, Estimate]
    """For `all` and for each field."""
    most_are_real: Mapping[str, float]
    real: Floats
    """Each study's chance of being real, given both arms."""

    @property
    def higher_share(self) -> dict[str, dict[str, float]]:
        """For two fields, the chance that the first has more real effects before the filter."""
        draws, fields = self.posterior.draws, self.model.fields
        family = "real_share" if self.model.name == "mixture" else "field"
        share = {f: draws[f"{family}[{f}]"] for f in fields}
        return {
            one: {
                other: self.posterior.chance(share[one] > share[other])
                for other in fields
                if other != one
            }
            for one in fields
        }

    def _answer(self) -> Mapping[str, Any]:
        return {
            "model": self.model.name,
            "pairs": len(self.pairs),
            "without_repeat": (~self.pairs.has_repeat).sum(),
            "steps": self.model.steps,
            "priors": {name: str(prior) for name, prior in self.model.priors.items()},
            "parameters": self.parameters,
            "real_among_published": self.real_among_published,
            "most_are_real": self.most_are_real,
            "higher_share": self.higher_share,
            "studies": Records(self._table()),
            "diagnostics": self.posterior.diagnostics,
        }

    def _table(self) -> Columns:
        return {**pair_columns(self.pairs), "real": self.real}

    def to_arviz(self, draws: int = 4000) -> "xarray.DataTree":
        """Equally weighted draws as one chain of an ArviZ `DataTree`."""
        try:
            import xarray
        except ImportError as error:
            raise InputError("to_arviz needs replicast's `arviz` extra.") from error
        # Resampling puts copies side by side, which would look like autocorrelation.
        order = np.random.default_rng(0).permutation(draws)
        chain = {
            name: (("chain", "draw"), values[None, order])
            for name, values in self.posterior.equal_draws(draws).items()
        }
        posterior = xarray.Dataset(chain, coords={"chain": [0], "draw": np.arange(draws)})
        return xarray.DataTree.from_dict({"posterior": posterior})

    def _summary(self) -> Summary:
        from replicast.replication.words.fit import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.fit import figures

        return figures(self)


def pair_columns(pairs: Pairs) -> Columns:
    labels = [name for name in ("field", "project", "paper") if any(getattr(pairs, name))]
    names = ("study", *labels, "estimate_o", "se_o", "estimate_r", "se_r")
    return {name: getattr(pairs, name) for name in names}


def published_shares(likelihood: Likelihood, posterior: Posterior) -> dict[str, Floats]:
    """Draws of the share real among published findings, overall and in each field."""
    field = likelihood.pairs.field
    groups = {name: field == name for name in sorted(set(field) - {"", "all"})}
    groups = {"all": np.ones(len(field), dtype=bool), **groups}
    members = np.array(list(groups.values()), dtype=float)
    return dict(zip(groups, likelihood.real_among_published(posterior.draws, members), strict=True))


def fit_pairs(model: PairModel, pairs: Pairs, level: float, seed: int) -> PairFit:
    likelihood = Likelihood(model, pairs)
    posterior = likelihood.posterior(seed)
    weights, shares = posterior.weights, published_shares(likelihood, posterior)
    return PairFit(
        model=model,
        pairs=pairs,
        posterior=posterior,
        parameters={n: Estimate.from_draws(d, level, weights) for n, d in posterior.draws.items()},
        real_among_published={n: Estimate.from_draws(d, level, weights) for n, d in shares.items()},
        most_are_real={name: posterior.chance(d > 0.5) for name, d in shares.items()},
        real=_real_given_both(likelihood, posterior),
        account=pairs.account,
        level=level,
    )


def _real_given_both(likelihood: Likelihood, posterior: Posterior) -> Floats:
    model, pairs = likelihood.model, likelihood.pairs
    draws, real = model.prepare(posterior.equal_draws(_DRAWS_A_STUDY)), np.empty(len(pairs))
    # A missing repeat tells as little as one with no precision.
    estimate_r = np.nan_to_num(pairs.estimate_r)[:, None]
    se_r = np.where(pairs.has_repeat, pairs.se_r, 1e9)[:, None]
    for rows in blocks(len(pairs), _DRAWS_A_STUDY):
        belief = model.belief(draws, likelihood.studies.take(rows))
        real[rows] = belief.real_given(estimate_r[rows], se_r[rows]).mean(axis=1)
    return real
