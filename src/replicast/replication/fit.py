"""What do these pairs say about the literature that they came from?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from replicast.core.atomic import PathLike, check_destination
from replicast.core.estimates import Columns, Estimate, Records
from replicast.core.options import CommonWithEstimates, Options, Settings, Source, refuse_given
from replicast.errors import InputError
from replicast.numerics.arrays import Floats, blocks
from replicast.numerics.posterior import Diagnostics, Draws, Posterior, chance_of
from replicast.render.result import Figures, Result
from replicast.render.summary import Summary
from replicast.replication.calibrations.file import write_calibration
from replicast.replication.checks.calibrate import calibrate
from replicast.replication.models.choice import ModelName
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.model import STEPS, PairModel
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.pairs import Pairs
from replicast.replication.pair_model import model_and_pairs
from replicast.spelling import spelled
from replicast.verbs.analysis import analysis

if TYPE_CHECKING:
    import xarray

_DRAWS_A_STUDY = 1024
_CELLS = 2_000_000


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PairFit(Result):
    """A pair model's posterior.

    Attributes
    ----------
    parameters
        Each parameter's estimate, by name.
    real_among_published, most_are_real
        For `all` and each field: the share of real findings, and the chance that it is over half.
    real
        Each study's chance of being real, given its original and its repeat.
    diagnostics
        The effective sample size `ess`, and `pareto_k`.
    """

    _model: PairModel
    _pairs: Pairs
    _posterior: Posterior
    parameters: Mapping[str, Estimate]
    real_among_published: Mapping[str, Estimate]
    most_are_real: Mapping[str, float]
    real: Floats

    @property
    def diagnostics(self) -> Diagnostics:
        return self._posterior.diagnostics

    @property
    def higher_share(self) -> dict[str, dict[str, float]]:
        """For two fields, the chance that the first has more real effects before the filter."""
        draws, fields = self._posterior.draws, self._model.fields
        family = "real_share" if self._model.name == "mixture" else "field"
        share = {f: draws[f"{family}[{f}]"] for f in fields}
        return {
            one: {
                other: self._posterior.chance(share[one] > share[other])
                for other in fields
                if other != one
            }
            for one in fields
        }

    def _answer(self) -> Mapping[str, Any]:
        return {
            "model": self._model.name,
            "pairs": len(self._pairs),
            "without_repeat": (~self._pairs.has_repeat).sum(),
            "steps": self._model.steps,
            "priors": {name: str(prior) for name, prior in self._model.settings.items()},
            "parameters": self.parameters,
            "real_among_published": self.real_among_published,
            "most_are_real": self.most_are_real,
            "higher_share": self.higher_share,
            "studies": Records({**self._pairs.columns(), "real": self.real}),
            "diagnostics": self.diagnostics,
        }

    def _table(self) -> Columns:
        return {**self._pairs.columns(name_scale=True), "real": self.real}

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
            for name, values in self._posterior.equal_draws(draws).items()
        }
        posterior = xarray.Dataset(chain, coords={"chain": [0], "draw": np.arange(draws)})
        return xarray.DataTree.from_dict({"posterior": posterior})

    def _summary(self) -> Summary:
        from replicast.replication.words.fit import describe

        return describe(self)

    def _figures(self) -> Figures:
        from replicast.replication.figures.fit import figures

        return figures(self)


@analysis
def fit(
    pairs: Source,
    *,
    model: ModelName = "default",
    prior: Settings = (),
    steps: Sequence[float] = STEPS,
    save: PathLike | None = None,
    about: str = "",
    outcome: str = "significant",
    **common: Unpack[CommonWithEstimates],
) -> PairFit:
    """How many of these findings are real? Learn from pairs of original and repeat.

    Example: replicast fit simulated-pairs --save mine.json

    Parameters
    ----------
    pairs
        A table of pairs, or the data set rpp or simulated-pairs.
    model
        default: null, real and biased results, by field and project. mixture: null or real, by
        field. filter: null or real, in exact repeats. naive: the same, with no publication filter.
    prior
        NAME=PRIOR, such as effect_sd=half-normal(0.2). A number holds the parameter constant.
    steps
        Two-sided p-values at which the chance of publication drops; after the last it is zero.
    save
        Write a .json calibration to forecast from, with its held-out scores.
    about
        A description of the data, which forecasts from the saved calibration quote.
    outcome
        A yes/no column that the saved calibration should also learn to forecast.

    Returns
    -------
    PairFit

    Examples
    --------
    >>> fit = replicast.fit("simulated-pairs", model="mixture")
    >>> f"{fit.real_among_published['all']:.1f}"
    '0.9'
    """
    options = Options(**common)
    if save is not None:
        check_destination(save, (".json",))
    else:
        own = outcome if outcome != "significant" else None
        refuse_given(f"without {spelled('save')}", about=about or None, outcome=own)
    likelihood = Likelihood(*model_and_pairs(pairs, options, model, steps, prior, outcome))
    posterior, level = likelihood.posterior(options.seed), options.level
    if save is not None:
        own = outcome if Outcome(outcome).is_own else None
        name = Path(save).stem
        write_calibration(calibrate(likelihood, posterior, name, about, own, options.seed), save)
    draws, weights = posterior.thinned(max(_DRAWS_A_STUDY, _CELLS // len(likelihood.pairs)))
    shares = _published_shares(likelihood, draws)
    return PairFit(
        _model=likelihood.model,
        _pairs=likelihood.pairs,
        _posterior=posterior,
        parameters={
            n: Estimate.from_draws(d, level, posterior.weights) for n, d in posterior.draws.items()
        },
        real_among_published={n: Estimate.from_draws(d, level, weights) for n, d in shares.items()},
        most_are_real={name: chance_of(d > 0.5, weights) for name, d in shares.items()},
        real=_real_given_both(likelihood, posterior),
        account=likelihood.pairs.account,
        level=level,
    )


def _published_shares(likelihood: Likelihood, draws: Draws) -> dict[str, Floats]:
    """Draws of the share real among published findings, overall and in each field."""
    field = likelihood.pairs.field
    names = sorted(set(field) - {"", "all"})
    members = np.array([np.ones(len(field)), *(field == name for name in names)])
    shares = likelihood.real_among_published(draws, members)
    return dict(zip(["all", *names], shares, strict=True))


def _real_given_both(likelihood: Likelihood, posterior: Posterior) -> Floats:
    model, pairs = likelihood.model, likelihood.pairs
    count = min(_DRAWS_A_STUDY, max(_CELLS // len(pairs), 128))
    draws, real = model.prepare(posterior.equal_draws(count)), np.empty(len(pairs))
    # A missing repeat tells as little as one with no precision.
    se_r = np.where(pairs.has_repeat, pairs.se_r, 1e9)
    pairs = replace(pairs, estimate_r=np.nan_to_num(pairs.estimate_r), se_r=se_r)
    for rows in blocks(len(pairs), count):
        belief, repeat = model.belief(draws, likelihood.studies.take(rows)), pairs.repeats(rows)
        belief = belief.unreversed(repeat) if model.has_bias else belief
        real[rows] = belief.real_given(repeat).mean(axis=1)
    return real
