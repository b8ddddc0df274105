"""What the pooled effect means for one study: the next one, or the original."""

from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Floats
from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.roots import find_root
from replicast.numerics.tails import critical_z
from replicast.pooling.models.bayes import Bayes
from replicast.pooling.models.power import analyse, signal_for_power
from replicast.pooling.models.sites import Sites

AGREEMENT_P = 0.05


class NextStudy(NamedTuple):
    """A study as precise as the median site, if the true effect is the pooled one."""

    effect: float
    se: float
    power: float
    type_s: float
    type_m: float
    replicates: float
    """Its chance of significance in the pooled direction, over the posterior of a new site."""
    target_power: float
    required_se: float
    required_multiple: float
    """The sample that reaches `target_power`, in median sites."""
    required_n: float
    """The same, counted as the sites' n is; NaN without it."""
    tau: float
    """The spread of true effects that the three above allow for."""
    ceiling: float
    """The power that no sample can pass, given that spread."""
    multiple_at_effect: float
    """`required_multiple` without the spread."""


class Original(NamedTuple):
    """The original against the repeats, which were pooled without it."""

    site: str
    estimate: float
    se: float
    expected: Estimate
    """What a new site with the original's precision would report."""
    p: float
    """The two-sided tail of the original in that distribution."""
    agrees: bool
    p_given_significant: float
    """The share of significant results of its sign that are as large; NaN if it is not one."""
    ratio: float
    """The pooled effect over the original's."""
    power: float
    """Like `type_s` and `type_m`, of the original's design at the pooled effect."""
    type_s: float
    type_m: float


def next_study(
    sites: Sites, effect: float, tau: float, new: NormalMixture, alpha: float, target_power: float
) -> NextStudy:
    """`new` is what is believed of a new site's true effect. The size allows for `tau`."""
    se, z = sites.typical_se, critical_z(alpha)
    power, type_s, type_m = map(float, analyse(effect / se, alpha=alpha))
    reported = new.plus_noise(se)
    replicates = reported.sf(z * se) if effect >= 0 else reported.cdf(-z * se)
    required_se = at_effect = abs(effect) / signal_for_power(target_power, alpha=alpha)
    ceiling = float(special.ndtr(abs(effect) / tau)) if tau else 1.0
    if tau:
        wanted = special.ndtri(target_power)

        def shortfall(error: Floats) -> tuple[Floats, float]:
            return wanted - (abs(effect) - z * error) / np.hypot(error, tau), np.nan

        far = 1e3 * (abs(effect) + tau)
        required_se = find_root(shortfall, 0, far, at_effect, 1e-15 * far) * (
            ceiling > target_power
        )
    sds = (sites.se * np.sqrt(sites.n))[~np.isnan(sites.n)]
    with np.errstate(divide="ignore", over="ignore"):
        multiple, n = np.square([se, np.median(sds) if len(sds) else np.nan] / required_se)
        multiple_at_effect = np.square(se / at_effect)
    return NextStudy(
        effect=effect,
        se=se,
        power=power,
        type_s=type_s,
        type_m=type_m,
        replicates=min(float(replicates), 1.0),
        target_power=target_power,
        required_se=float(required_se),
        required_multiple=float(multiple),
        required_n=float(np.ceil(n)),
        tau=tau,
        ceiling=ceiling,
        multiple_at_effect=float(multiple_at_effect),
    )


def compare_original(
    site: str, estimate: float, se: float, bayes: Bayes, alpha: float, level: float
) -> Original:
    """After Mathur and VanderWeele 2020, with the posterior of τ in place of its estimate."""
    reported, pooled = bayes.prediction_posterior.plus_noise(se), bayes.mean.value
    p = 2 * float(min(reported.cdf(estimate), reported.sf(estimate)))
    threshold = np.copysign(critical_z(alpha) * se, estimate)
    beyond, passing = (reported.sf if estimate > 0 else reported.cdf)([estimate, threshold])
    is_significant = abs(estimate) > abs(threshold) and passing > 0
    power, type_s, type_m = map(float, analyse(pooled / se, alpha=alpha))
    return Original(
        site=site,
        estimate=estimate,
        se=se,
        expected=Estimate(pooled, *reported.interval(level).tolist()),
        p=p,
        agrees=p >= AGREEMENT_P,
        p_given_significant=float(beyond / passing) if is_significant else np.nan,
        ratio=pooled / estimate if estimate else np.nan,
        power=power,
        type_s=type_s,
        type_m=type_m,
    )
