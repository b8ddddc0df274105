from collections.abc import Iterator, Mapping

from replicast.numerics.psis import RELIABLE_K
from replicast.render.phrases import counted, fixed, listed, percent, three_decimals, with_interval
from replicast.render.summary import Confidence, Summary, TextTable
from replicast.replication.models.record import Difference, GroupScores
from replicast.replication.track_record import TrackRecord
from replicast.replication.words.pair_model import (
    BEST_CASE,
    FORECASTERS,
    against_rule,
    describe_model,
    held_out,
    spread_in_words,
    success_in_words,
)
from replicast.spelling import spelled

_FEW_PAIRS, _MANY_PAIRS = 50, 300


def describe(result: TrackRecord) -> Summary:
    record = result.record
    model = record.scores["model"]
    groups = {"Field": record.by_field, "Project": record.by_project}
    return Summary(
        title="How well does this model forecast?",
        answer=[
            f"Of {counted(record.pairs, 'repeat')}, the model '{result._model.name}' expected "
            f"{model.expected:,.1f} to {success_in_words(record.outcome)}, and "
            f"{model.observed:,.0f} did: {model.verdict}.",
            against_rule(record),
            *filter(None, [spread_in_words(record)]),
        ],
        tables=[
            _scores(result),
            *(_groups(name, by) for name, by in groups.items() if len(by) > 1),
            _each(result),
        ],
        notes=list(_notes(result)),
        confidence=_confidence(result),
        diagnostics=list(_diagnostics(result)),
        methods=f"{describe_model(result._model)} Forecasts were scored with {held_out(record)}. "
        "A model was said to beat a rule when the paired gain in Brier score exceeded two "
        "standard errors, clustered by paper.",
    )


def _against(gain: Difference | None) -> tuple[str, str]:
    if gain is None:
        return "", ""
    verdict = "beaten" if gain.beats else "better" if gain.loses else "not beaten"
    return f"{three_decimals(gain.brier)} (se {three_decimals(gain.brier_se)})", verdict


def _scores(result: TrackRecord) -> TextTable:
    rows = [
        [
            FORECASTERS[name],
            *map(three_decimals, (scores.brier, scores.log_score, scores.auc)),
            f"{scores.expected:,.1f}",
            *_against(result.record.differences.get(name)),
        ]
        for name, scores in result.record.scores.items()
    ]
    header = ["Forecaster", "Brier", "Log score", "AUC", "Expected", "Model's Brier minus this", ""]
    return TextTable("", header, rows)


def _groups(name: str, groups: Mapping[str, GroupScores]) -> TextTable:
    rows = [
        [
            label,
            f"{g.pairs:,.0f}",
            f"{g.expected:,.1f}",
            f"{g.observed:,.0f}",
            three_decimals(g.brier),
            three_decimals(g.rule_brier),
        ]
        for label, g in groups.items()
    ]
    return TextTable("", [name, "Pairs", "Expected", "Observed", "Brier", "p ≤ .005 rule"], rows)


def _each(result: TrackRecord) -> TextTable:
    pairs = result._pairs
    rows = (
        [study, field, percent(chance), "yes" if success else "no", fixed(miss)]
        for study, field, chance, success, miss in zip(
            pairs.study, pairs.field, result.probability, result.success, result.misses, strict=True
        )
    )
    header = ["Study", "Field", "Forecast", "Success", "Standardised miss"]
    return TextTable("Each forecast", header, rows, len(pairs), detail=True)


def _is_in_sample(result: TrackRecord) -> bool:
    saved = result._calibration
    return saved is not None and saved.training.sha256 == result.account.sha256


def _seen_projects(result: TrackRecord) -> list[str]:
    saved = result._calibration
    return [name for name in result.record.by_project if saved and name in saved.training.projects]


def _notes(result: TrackRecord) -> Iterator[str]:
    if _is_in_sample(result):
        yield "The calibration was fitted to these very pairs, so these scores flatter it."
    elif result._calibration is not None:
        training = result._calibration.training
        seen = _seen_projects(result)
        fitted = f"pairs of {listed(seen, most=4)}" if seen else training.about or training.source
        yield f"The calibration was fitted to {fitted}. If it saw these, the scores flatter it."
    elif result._model.projects and result.record.scheme != "project":
        yield (
            "Other pairs of the same projects were seen. For a wholly unseen project, use "
            f"{spelled('by', 'project')}."
        )
    elif result._model.name in BEST_CASE:
        yield BEST_CASE[result._model.name]


def _confidence(result: TrackRecord) -> Confidence:
    record = result.record
    if _is_in_sample(result):
        return Confidence("low", "It had already seen the repeats that it was scored on.")
    if record.pairs < _FEW_PAIRS:
        return Confidence("low", f"{counted(record.pairs, 'repeat')} cannot show much.")
    if record.differences["base_rate"].brier >= 0:
        return Confidence("low", "It did no better than the overall success rate.")
    if _seen_projects(result):
        return Confidence("medium", "It had learned from these projects, and perhaps these pairs.")
    if record.pairs >= _MANY_PAIRS and record.is_proven:
        return Confidence("high", "On many repeats its odds held up, and it beat a simple rule.")
    return Confidence("medium", "It did better than the overall success rate, but not decisively.")


def _diagnostics(result: TrackRecord) -> Iterator[str]:
    mean, sd = result._miss_mean_and_sd
    yield f"Scored with {held_out(result.record)}; {counted(result._refits, 'fold')} refitted."
    yield (
        f"Calibration slope {with_interval(result.slope, fixed)}, intercept "
        f"{fixed(result.record.scores['model'].intercept)}; ideally 1 and 0."
    )
    yield (
        f"Standardised misses of the repeats' effects: mean {fixed(mean)}, sd {fixed(sd)}; "
        "ideally 0 and 1."
    )
    if check := result._cross_check:
        doubt = " Above 0.7, trust the folds instead." * (check.largest_k > RELIABLE_K)
        yield (
            f"Cross-check by PSIS leave-one-out: Brier {three_decimals(check.brier)}, "
            f"largest Pareto k {fixed(check.largest_k)}.{doubt}"
        )
