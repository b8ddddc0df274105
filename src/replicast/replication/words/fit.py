from collections.abc import Iterator

from replicast.core.estimates import Estimate
from replicast.render.phrases import counted, in_100, interval_name, number, percent, span
from replicast.render.summary import Confidence, Summary, TextTable
from replicast.replication.fit import PairFit
from replicast.replication.models.likelihood import papers_with_repeats
from replicast.replication.words.pair_model import describe_draws, describe_model

_MEANINGS = {
    "real_share": "share real before the filter",
    "effect_share": "share not null before the filter",
    "biased_share": "share of those that is bias, at z near 3",
    "bias_decline": "fall in the log-odds of bias with log z",
    "authors_gain": "fall in them, and in erratic repeats, where the authors repeat",
    "least_bias": "share biased however strong the result",
    "null_loading": "how far fields and projects differ in nulls too",
    "erratic_share": "share of repeats with a spread as large as the effect",
    "project_sd": "spread between projects, log-odds",
    "project": "better or worse than others, in sds",
    "secondary_bias": "extra log-odds of bias in existing data",
    "effect_mean": "mean real effect, Fisher z",
    "effect_sd": "spread of effects, Fisher z",
    "tail_weight": "odds of effects 3 times as large",
    "size_coupling": "how effects shrink with n, 0 to 1",
    "repeat_fraction": "share of an effect that a repeat keeps",
    "site_sd": "spread between sites",
    "site_spread": "spread between sites, per unit of effect",
    "bias_spread": "the same for biased results",
    "marginal_weight": "relative chance of publication",
    "weight": "relative chance of publication",
    "field_sd": "spread between fields, log-odds",
    "field": "better or worse than others, in sds",
}
_FEW_REPEATS, _MANY_REPEATS = 30, 200


def describe(result: PairFit) -> Summary:
    share, real = result.real_among_published["all"], result.real
    return Summary(
        chances=list(_opening_chances(result)),
        title="How many of these findings are real?",
        answer=[
            f"Of 100 published findings like these, {in_100(share.value)} reflect a real "
            f"effect (plausibly {share.low * 100:.0f} to {share.high * 100:.0f}).",
            f"The chance that most of them are real is {percent(result.most_are_real['all'])}.",
            f"Of the {counted(len(real), 'study', 'studies')} here, {(real > 0.9).sum():,} are "
            f"over 90% likely to be real and {(real < 0.1).sum():,} under 10%.",
        ],
        tables=[_shares(result), *_parameters(result), _studies(result)],
        notes=["A real effect need not replicate: it may be small, or weaker in a new setting."],
        background=[
            "`track-record` shows how well this model forecasts, and `check` tests its assumptions."
        ],
        confidence=_confidence(result),
        diagnostics=[describe_draws(result.diagnostics)],
        methods=f"{describe_model(result._model)} It was fitted to "
        f"{counted(len(real), 'original')}, "
        f"{result._pairs.has_repeat.sum():,} of them with a repeat. "
        f"{describe_draws(result.diagnostics)}",
    )


def _confidence(result: PairFit) -> Confidence:
    repeats = int(result._pairs.has_repeat.sum())
    if not result._model.is_filtered:
        return Confidence("low", "It ignores that only significant results get published.")
    if repeats < _FEW_REPEATS:
        return Confidence("low", f"With {counted(repeats, 'repeat')}, assumptions weigh heavily.")
    if (papers := papers_with_repeats(result._pairs)) < _FEW_REPEATS:
        return Confidence("low", f"Its repeats come from only {counted(papers, 'paper')}.")
    if repeats < _MANY_REPEATS:
        return Confidence("medium", f"It rests on only {counted(repeats, 'repeat')}.")
    return Confidence(
        "medium",
        "A very small effect cannot be told from none, so the share real leans on assumptions.",
    )


def _shares(result: PairFit) -> TextTable:
    rows = [
        [name, percent(share.value), span(share, percent), percent(result.most_are_real[name])]
        for name, share in result.real_among_published.items()
    ]
    header = ["Field", "Real among published", interval_name(result.level), "Most are real"]
    return TextTable("", header, rows)


def _parameters(result: PairFit) -> list[TextTable]:
    header = ["Parameter", "Mean", interval_name(result.level), "Prior", "Meaning"]
    own: list[list[str]] = []
    groups: list[list[str]] = []
    for name, estimate in result.parameters.items():
        family = name.partition("[")[0]
        row = [
            name,
            number(estimate.value),
            span(estimate),
            str(result._model.priors[name]),
            _MEANINGS[family],
        ]
        (groups if family in ("field", "project") else own).append(row)
    tables = [TextTable("", header, own)]
    return (
        [*tables, TextTable("Fields and projects", header, groups, detail=True)]
        if groups
        else tables
    )


def _studies(result: PairFit) -> TextTable:
    pairs = result._pairs
    rows = (
        [
            pairs.study[i],
            pairs.field[i],
            number(pairs.estimate_o[i]),
            number(pairs.estimate_r[i]),
            percent(result.real[i]),
        ]
        for i in range(len(pairs))
    )
    header = ["Study", "Field", "Original", "Repeat", "Real, given both"]
    return TextTable("Each study (effects as Fisher z)", header, rows, len(pairs), detail=True)


def _opening_chances(result: PairFit) -> Iterator[tuple[str, Estimate | float]]:
    yield "A published finding is real", result.real_among_published["all"]
