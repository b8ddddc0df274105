"""The probabilities that a result opens with, each as a number, a word and 100 icons."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from replicast.result import Estimate, Result
from replicast.show.likelihood_words import in_words
from replicast.show.phrases import percent, span

if TYPE_CHECKING:
    from replicast.models.ab.result import AbResult
    from replicast.models.audit import Audit
    from replicast.models.design import DesignResult
    from replicast.models.forecast import Forecast
    from replicast.models.meta.pool import MetaResult
    from replicast.models.pairs.fit import PairFit
    from replicast.models.plan import Plan

_Named = Iterator[tuple[str, Estimate | float]]


class Chance(NamedTuple):
    label: str
    word: str
    number: str
    range: str
    """Empty for a probability without an interval."""
    solid: int
    hatched: int
    faint: int
    """How many of the 100 icons reach the low end, the estimate and the high end."""

    @property
    def of_a_repeat(self) -> bool:
        """Such chances have a colour of their own, as in the figures."""
        return "repeat" in self.label

    @classmethod
    def of(cls, label: str, chance: Estimate | float) -> Self:
        limits = chance if isinstance(chance, Estimate) else Estimate(chance, chance, chance)
        word, number = in_words(min(limits.value, 1))
        shown = span(limits, percent) if percent(limits.low) != percent(limits.high) else ""
        icons = (round(100 * share) for share in (limits.low, limits.value, limits.high))
        return cls(label, word, number, shown, *icons)


def chances_of(result: Result) -> list[Chance]:
    """None where the answer is no single probability, as for a table of findings."""
    named = _BY_KIND[result.kind](result) if result.kind in _BY_KIND else ()
    return [Chance.of(label, chance) for label, chance in named]


def _forecast(result: "Forecast") -> _Named:
    if len(result.asked.n) == 1:
        yield "The effect is real", result.predictions.real[0]
        size = result.asked.replication_n[0]
        yield f"A repeat with n = {size:,.0f} succeeds", result.predictions.replicates[0]


def _plan(result: "Plan") -> _Named:
    if result.at_naive_n is not None:
        yield f"A repeat with n = {result.naive_n:,} succeeds", result.at_naive_n
    yield "An endlessly large repeat succeeds", result.ceiling


def _fit(result: "PairFit") -> _Named:
    yield "A published finding is real", result.real_among_published["all"]


def _audit(result: "Audit") -> _Named:
    estimates = next(iter(result.fits.values())).estimates
    for key, label in (
        ("err", "An exact repeat succeeds"),
        ("false_discovery_rate", "A significant result is a false alarm"),
    ):
        if key in estimates:
            yield label, estimates[key]


def _meta(result: "MetaResult") -> _Named:
    if not result.by:
        bayes = result.pools[0].bayes
        yield f"The average effect is {bayes.likelier_sign}", bayes.certainty


def _design(result: "DesignResult") -> _Named:
    if result.power.size == 1:
        yield "The study comes out significant", result.power.item()


def _ab(result: "AbResult") -> _Named:
    if result.winners:
        won = result.winner
        yield "A winner is truly better", float(result.prob_positive[won].mean())
        if result.holdout_n is None and result.holdout_ratio == 1:
            yield "A repeat of the same size confirms it", float(result.prob_confirmed[won].mean())


_BY_KIND: Mapping[str, Callable[[Any], _Named]] = {
    "forecast": _forecast,
    "plan": _plan,
    "fit": _fit,
    "audit": _audit,
    "meta": _meta,
    "design": _design,
    "ab": _ab,
}
