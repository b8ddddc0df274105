"""What do these labs show together?"""

from collections.abc import Mapping, Sequence
from typing import Literal, Unpack

from replicast.core.datasets import resolve
from replicast.core.options import CommonWithFiles, Options, Source, check_share, parse_settings
from replicast.errors import InputError
from replicast.numerics.priors import Beta, Normal, Prior, parse_prior
from replicast.pooling.design_result import check_power
from replicast.pooling.meta_pools import pool_groups
from replicast.pooling.meta_result import MetaResult, Settings
from replicast.pooling.meta_sites import sites_from_table, sites_from_trials
from replicast.verbs.analysis import analysis

_USUAL_STEP = 0.025
_MOST_STEPS = 12


@analysis
def meta(
    source: Source,
    /,
    *,
    formula: str | None = None,
    site: str | None = None,
    term: str | None = None,
    by: str | None = None,
    original: str | tuple[float, float] | None = None,
    prior: str | Sequence[str] | Mapping[str, str] = (),
    selection: bool = False,
    steps: Sequence[float] = (),
    favoured: Literal["positive", "negative"] | None = None,
    alpha: float = 0.05,
    power: float = 0.8,
    **common: Unpack[CommonWithFiles],
) -> MetaResult:
    """Pool the estimates of several sites with a random-effects model.

    Parameters
    ----------
    source
        A table with a row for each site, or with `formula` a row for each trial.
    formula
        An lme4-style model to fit at each site, like "y ~ scale(x) + (1|subject) + (x||item)".
    site
        The column that names the sites. "none" makes every row a site of its own.
    term
        The coefficient of `formula` to pool; by default the first slope.
    by
        A column whose groups are each pooled apart.
    original
        The site that is the original study, or its (estimate, se). It is compared with the pool,
        not added to it. A site named "original" is taken as such unless this is "none".
    prior
        "flat", or replacements for the weak defaults: {"mean": "normal(0, 1)", "tau":
        "half-normal(0.5)"}.
    selection
        Also fit the step-function selection model. `steps` and `favoured` imply it.
    steps
        The one-sided p-values at which the chance of publication changes; by default .025.
    favoured
        The sign that journals preferred; by default the pooled effect's.
    alpha, power
        The two-sided test and the target power of the next study.
    """
    options = Options(**common)
    check_share("alpha", alpha, example=0.05)
    check_share("power", power, example=0.8)
    check_power(power, alpha)
    if favoured not in (None, "positive", "negative"):
        raise InputError(f"--favoured is {favoured!r}. Give positive or negative.")
    cuts = _steps(steps) if selection or len(steps) or favoured else ()
    settings = Settings(
        level=options.level,
        alpha=alpha,
        power=power,
        priors=_priors(prior),
        steps=cuts,
        favoured=favoured,
    )
    if formula is not None:
        found = sites_from_trials(resolve(source), formula, term, site, by, options)
    elif term is not None:
        raise InputError("--term names a coefficient of --formula. Give that too.")
    else:
        found = sites_from_table(resolve(source), site, by, options)
    pools, account = pool_groups(found, settings, original)
    return MetaResult(
        account=account,
        level=options.level,
        pools=tuple(pools),
        by=account.columns.get("by"),
        alpha=alpha,
        effect_name=found.effect_name,
        formula=formula,
        failed=tuple(found.failed),
    )


def _steps(steps: Sequence[float]) -> tuple[float, ...]:
    cuts = sorted({float(step) for step in steps} - {1.0}) or [_USUAL_STEP]
    for cut in cuts:
        check_share("steps", cut, example=_USUAL_STEP)
    if len(cuts) > _MOST_STEPS:
        raise InputError(f"--steps has {len(cuts)} values. Give at most {_MOST_STEPS}.")
    return tuple(cuts)


def _priors(given: str | Sequence[str] | Mapping[str, str]) -> dict[str, Prior | None]:
    texts: dict[str, str] = {}
    if not isinstance(given, Mapping):
        words = [given] if isinstance(given, str) else given
        texts = dict.fromkeys(("mean", "tau"), "flat") if "flat" in words else {}
        given = [word for word in words if word not in ("flat", "weak")]
        if bare := [word for word in given if "=" not in word]:
            raise InputError(
                f"--prior is {bare[0]!r}. Give flat, or name the parameter: "
                "'mean=normal(0, 1)' or 'tau=half-normal(0.5)'."
            )
    for name, text in parse_settings("prior", given).items():
        if name not in ("mean", "mu", "tau"):
            raise InputError(f"--prior: {name!r} is not a parameter here. Use mean or tau.")
        texts["tau" if name == "tau" else "mean"] = str(text)
    priors = {name: None if text == "flat" else parse_prior(text) for name, text in texts.items()}
    if not isinstance(priors.get("mean"), Normal | None):
        raise InputError("--prior: the mean's prior must be normal(mean, sd) or flat.")
    if (tau := priors.get("tau")) and (isinstance(tau, Beta) or tau.support[1] <= 0):
        raise InputError("--prior: give tau half-normal(sd), half-cauchy(scale) or uniform(0, b).")
    return priors
