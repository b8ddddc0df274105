"""A meta-analysis in words."""

import math
from collections.abc import Callable, Iterator
from dataclasses import astuple

from replicast.core.estimates import Estimate
from replicast.numerics.priors import Prior
from replicast.pooling.meta import MetaResult
from replicast.pooling.pool import Pool
from replicast.pooling.words.design import errors_in_words, whole
from replicast.pooling.words.meta_grade import CLEAR, grade
from replicast.pooling.words.meta_tables import form_of, tables
from replicast.render.likelihood import in_words, never_certain
from replicast.render.phrases import (
    counted,
    in_100,
    interval_name,
    listed,
    number,
    p_of_test,
    percent,
    span,
    with_interval,
)
from replicast.render.summary import Summary
from replicast.spelling import spelled

_FEW_IN_A_STEP = 3


def describe(result: MetaResult) -> Summary:
    pool = result.pools[0]
    notes = [*_suspects(result), *_fit_notes(result), *_assumptions(result)]
    return Summary(
        title=f"What do these {pool.display.units} show together?",
        answer=list(_group_answer(result) if result.by else _pool_answer(result, pool)),
        chances=[] if result.by else list(_chances(pool)),
        tables=list(tables(result)),
        notes=notes if result.by else [*notes, _next_study(result, pool)],
        background=[] if result.by else list(_background(pool)),
        confidence=grade(result),
        diagnostics=list(_diagnostics(result)),
        methods=" ".join(_methods(result)),
    )


def pooled_rows(pool: Pool) -> str:
    """`13 studies`, or `100 effects in 17 clusters`."""
    if pool.three_level:
        return f"{len(pool.sites):,} effects in {pool.three_level.clusters:,} clusters"
    return f"{len(pool.sites):,} {pool.display.units}"


def new_range(pool: Pool, form: Callable[[float], str]) -> str:
    where, effect = pool.display.at_new.capitalize(), pool.display.effect
    return f"{where}, expect a true {effect} from {span(pool.prediction, form)}."


def _chances(pool: Pool) -> Iterator[tuple[str, Estimate | float]]:
    if pool.adjusted:
        yield "There is an effect", pool.adjusted.prob_effect
        yield "The published results are biased", pool.adjusted.prob_bias
    else:
        side = pool.display.side(pool.bayes.likelier_sign)
        yield f"The average {pool.display.effect} is {side}", pool.bayes.certainty


def _pool_answer(result: MetaResult, pool: Pool) -> Iterator[str]:
    display, face, form = pool.display, pool.face_value, form_of(pool)
    yield (
        f"{'At face value' if pool.adjusted else 'Together'}, {pooled_rows(pool)} put the average "
        f"{display.effect} at {form(face.value)} ({interval_name(result.level)} "
        f"{span(face, form)})."
    )
    if adjusted := pool.adjusted:
        yield (
            f"Allowing for selective publication, it is {with_interval(adjusted.mean, form)}; the "
            f"chance of any effect is {never_certain(adjusted.prob_effect)}, and of bias "
            f"{never_certain(adjusted.prob_bias)}."
        )
    else:
        doubt = "" if pool.bayes.certainty >= CLEAR else ", which does not settle it"
        side = display.side(pool.bayes.likelier_sign)
        yield f"It is {in_words(pool.bayes.certainty)} to be {side}{doubt}."
    yield new_range(pool, form)
    if original := pool.original:
        fits = "within" if original.agrees else "outside"
        yield (
            f"The original's {form(original.estimate)} is {fits} what the others predict for a "
            f"study of its precision ({span(original.expected, form)})."
        )
    if pool.selection and (fit := pool.selection.fit):
        yield f"The step model of selection puts the average at {with_interval(fit.mean, form)}."
    if pool.moderators:
        clear = [name for name, slope in pool.moderators.items() if slope.low * slope.high > 0]
        yield (
            f"At face value, the effect clearly varies with {listed(clear, most=4)}."
            if clear
            else "The effect does not clearly vary with any moderator."
        )


def clear_groups(result: MetaResult) -> str:
    """To follow "the average effect is"."""
    side, pools = result.pools[0].display.side, result.pools
    above, below = sum(p.mean.low > 0 for p in pools), sum(p.mean.high < 0 for p in pools)
    return (
        f"clearly {side('positive')} in {above:,}, clearly {side('negative')} in {below:,}, and "
        f"unsettled in {len(pools) - above - below:,}"
    )


def _group_answer(result: MetaResult) -> Iterator[str]:
    pools = result.pools
    opening = "Allowing for selective publication, the" if pools[0].adjusted else "The"
    yield f"Pooled {counted(len(pools), 'group')} by {result.by}."
    yield f"{opening} average {pools[0].display.effect} is {clear_groups(result)}."
    if agreements := [pool.original.agrees for pool in pools if pool.original]:
        share = f"{sum(agreements):,} of {len(agreements):,}"
        yield f"The original is within what the others predict in {share}."


def _suspects(result: MetaResult) -> Iterator[str]:
    found = [(pool, pool.suspects) for pool in result.pools if pool.suspects]
    if result.by and found:
        places = [f"{site} in {pool.name}" for pool, own in found for site in own.names]
        yield f"Check {listed(places, most=4)}: far from the others, or driving the result."
    for pool, own in [] if result.by else found:
        why = "far from the others" if own.outlying else "it drives the result"
        them = "them" if len(own.sites) > 1 else "it"
        yield (
            f"Check {listed(own.names, most=4)}: {why}. Without {them}, the average at face "
            f"value is {with_interval(own.mean_without, form_of(pool))}."
        )


def _fit_notes(result: MetaResult) -> Iterator[str]:
    def place(group: str, site: str) -> str:
        return f"{site} in {group}" if group else site

    if result.failed:
        lost = [f"{place(f.group, f.site)} ({f.reason})" for f in result.failed]
        yield f"Left out, because no model could be fitted: {listed(lost)}."
    singular = [place(p.name, s) for p in result.pools for s in p.sites.name[p.sites.singular]]
    if singular:
        yield (
            f"Singular fit at {listed(singular)}: a variance is zero, or a correlation is one. "
            "The estimates were kept."
        )
    steps = [(pool.name, pool.selection) for pool in result.pools if pool.selection]
    if lost := [place(name, found.problem) for name, found in steps if found.problem]:
        yield f"These data cannot identify the selection model: {listed(lost, most=3)}."
    if any(found.fit and min(found.counts) < _FEW_IN_A_STEP for _, found in steps):
        yield "A step of the selection model holds very few studies, so its fit is fragile."


def _assumptions(result: MetaResult) -> Iterator[str]:
    pool = result.pools[0]
    if any(each.three_level for each in result.pools):
        yield f"Rows with the same {result.cluster!r} are one cluster, whose effects are dependent."
    if pool.adjusted:
        favoured = "each group's own direction" if result.by else ""
        if len({each.adjusted.favoured for each in result.pools if each.adjusted}) == 1:
            favoured = f"results that are {pool.display.side(pool.adjusted.favoured)}"
        yield (
            f"Journals are taken to have favoured {favoured}. If every study that was run is "
            f"here, give {spelled('complete', True)}."
        )
    elif not result.formula:
        yield "This assumes that every study that was run is in the table."


def _next_study(result: MetaResult, pool: Pool) -> str:
    design, target = pool.design, percent(pool.design.target_power)
    chance = f"A next study of typical size would succeed {in_100(design.replicates)} times in 100."
    basis = "adjusted" if pool.adjusted else "pooled"
    if pool.adjusted and pool.selection and pool.selection.fit:
        basis = "step model's"
    elif pool.adjusted and pool.adjusted.prob_effect < 0.5:
        return f"{chance} The effect is probably absent, and then no sample would do."
    if not math.isfinite(design.required_multiple):
        why = f": true effects vary, which caps it at {never_certain(design.ceiling)}"
        return f"{chance} No sample reaches {target} power{why if design.tau else ''}."
    doubt = ", which may be nil" if pool.mean.low * pool.mean.high <= 0 else ""
    count = whole(design.required_n)
    size = f" ({count} trials)" if result.formula else f" (n = {count})"
    return (
        f"{chance} At the {basis} effect{doubt}, "
        f"{target} power takes about {number(design.required_multiple, 2)} times the typical "
        f"sample{size * math.isfinite(design.required_n)}."
    )


def _background(pool: Pool) -> Iterator[str]:
    design, form = pool.design, form_of(pool)
    yield (
        f"If its true {pool.display.effect} were exactly {form(design.effect)}, a typical study "
        f"with standard error {number(design.se)}{pool.display.on_scale} would reach "
        f"significance {in_100(design.power)} "
        f"times in 100, and {percent(design.target_power)} power would take "
        f"{number(design.multiple_at_effect, 2)} times its sample. "
        f"{errors_in_words(design.type_s, design.type_m)}"
    )
    if pool.adjusted:
        yield (
            "The adjusted interval spans what each kind of bias would imply, since data seldom "
            "tell them apart. With no filter at all, the adjusted value tends to be too small."
        )
    if original := pool.original:
        filtered = ""
        if not original.agrees and original.p_given_significant >= 0.05:
            filtered = " Its size is ordinary among results that were picked for significance."
        yield (
            f"Against the others at face value, the original has p {p_of_test(original.p, '= ')}. "
            f"At their average its power was {percent(original.power)}.{filtered}"
        )


def _prior(prior: Prior | None) -> str:
    if prior is None:
        return "flat"
    return f"{prior.name}({', '.join(f'{value:.3g}' for value in astuple(prior))})"


def _priors(result: MetaResult) -> str:
    means, taus = zip(*(map(_prior, pool.bayes.priors) for pool in result.pools), strict=True)
    mean = means[0] if len(set(means)) == 1 else "wide normal"
    tau = taus[0] if len(set(taus)) == 1 else "half-normal, at each group's own scale"
    return f"mean {mean}; τ {tau}"


def _diagnostics(result: MetaResult) -> Iterator[str]:
    pool, error = result.pools[0], max(pool.bayes.tau_posterior.error for pool in result.pools)
    yield (
        f"Pooled {result.effect_name}. Priors at face value: {_priors(result)}. "
        f"Quadrature error below {max(error, 1e-12):.0e}."
    )
    if runs := [each.adjusted.diagnostics for each in result.pools if each.adjusted]:
        yield (
            f"Average over models: effective sample size {min(run.ess for run in runs):,.0f}, "
            f"Pareto k {max(run.pareto_k for run in runs):.2f}."
        )
    if result.by:
        return
    reml = pool.reml
    test = f"Q({reml.q_df:,}) = {number(reml.q)}, p {p_of_test(reml.q_p, '= ')}"
    yield f"I² = {percent(reml.i2)}; {test}."
    if nested := pool.three_level:
        yield (
            f"Variance between clusters {number(nested.between)}, within {number(nested.within)}; "
            f"CR2 error {number(nested.cr2_se)} on {nested.cr2_df:,.1f} df."
        )
    if fit := pool.meta_regression:
        test = "" if math.isnan(fit.p) else f"; together p {p_of_test(fit.p, '= ')}"
        yield f"The moderators leave τ² = {number(fit.tau2)}{test}."


def _methods(result: MetaResult) -> Iterator[str]:
    pool = result.pools[0]
    if result.formula:
        yield (
            f"The model {result.formula} was fitted to each site by REML, and the coefficient of "
            f"{result.effect_name} was carried forward with its standard error."
        )
    groups = f", separately for each {result.by}," if result.by else ""
    yield (
        f"Estimates{pool.display.on_scale} were pooled{groups} in a Bayesian normal random-effects "
        f"model (priors: {_priors(result)}), computed by quadrature. We report posterior means "
        f"with central {interval_name(result.level)}s, and beside them REML with Knapp-Hartung "
        "intervals, I² and Cochran's Q."
    )
    if any(each.three_level for each in result.pools):
        yield (
            f"Effects with the same {result.cluster} formed a cluster in a three-level model, "
            "whose REML intervals use CR2 errors with Satterthwaite degrees of freedom instead."
        )
    if pool.adjusted:
        priors = listed(
            [f"{name} {_prior(p)}" for name, p in pool.adjusted.priors._asdict().items()]
        )
        yield (
            "To allow for publication bias, 36 models with and without an effect, heterogeneity, "
            "selection and small-study effects were averaged (Bartoš et al. 2023"
            f"{'' if result.by else '; priors: ' + priors}). The adjusted interval spans the "
            "central intervals of that average and of each kind of bias given a varying effect."
        )
    if any(each.moderators for each in result.pools):
        yield "Moderators entered one mixed-effects meta-regression by REML, unadjusted for bias."
    yield f"The next study has the median standard error and a two-sided α of {result.alpha:g}."
    if any(each.original for each in result.pools):
        yield (
            "The original study was left out of the pool and compared with the posterior "
            "predictive distribution of a new estimate with its standard error."
        )
    if selection := pool.selection:
        yield (
            "A step-function selection model (Vevea and Hedges 1995) with steps at one-sided p = "
            f"{listed([f'{step:g}' for step in selection.steps])} was fitted by maximum likelihood"
            f"{', with every row as independent' if pool.three_level else ''}."
        )
