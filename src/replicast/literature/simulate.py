"""Make worlds whose truth is known."""

from typing import TYPE_CHECKING, Any, Unpack

from replicast.core.options import Common, Options
from replicast.core.parallel import all_cores
from replicast.errors import InputError
from replicast.literature.models.worlds import World
from replicast.literature.simulated_audits import SimulatedLiterature, simulate_literature
from replicast.literature.toy_world import ToyWorld, run_studies
from replicast.verbs.analysis import analysis

if TYPE_CHECKING:
    from replicast.literature.scenarios import Scenarios

# For each kind of world, the options that it takes and their defaults where World has none.
_EFFECTS = {"mean": None, "sd": None}
_PRINTING = dict.fromkeys(("df", "per_paper", "correlation", "decimals", "rounded", "ceilings"))
_KINDS: dict[str, dict[str, Any]] = {
    "literature": {"n": 1000, "runs": 1, "null_share": None, "publication": None}
    | _EFFECTS
    | _PRINTING,
    "scenarios": {"n": 10_000, "runs": 101} | _EFFECTS,
    "filter": {"n": 400, "null_share": 0.4, "mean": 1.25, "sd": 0.5, "publication": None},
}
_SIZES = {"literature": (20, 10**7), "scenarios": (100, 10**6), "filter": (1, 10**6)}
_MOST_RUNS = 100_000
_RUNS_WORTH_WORKERS = 100


@analysis
def simulate(
    kind: str = "literature",
    /,
    *,
    n: int | None = None,
    runs: int | None = None,
    null_share: float | None = None,
    mean: float | None = None,
    sd: float | None = None,
    df: float | None = None,
    publication: float | None = None,
    per_paper: int | None = None,
    correlation: float | None = None,
    decimals: int | None = None,
    rounded: float | None = None,
    ceilings: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **common: Unpack[Common],
) -> "SimulatedLiterature | Scenarios | ToyWorld":
    """Simulate a "literature", the four "scenarios" of Schimmack and Bartoš, or the "filter".

    Parameters
    ----------
    n
        Significant results in a literature, or studies in the filter's toy world.
    runs
        Literatures to audit; for the scenarios, true rates from 0 to 1.
    null_share, mean, sd, df, publication, per_paper, correlation, decimals, rounded, ceilings
        The fields of `replicast.checks.literatures.World`.
    """
    options = Options(**common)
    settings = _settings(
        kind,
        n=n,
        runs=runs,
        null_share=null_share,
        mean=mean,
        sd=sd,
        df=df,
        publication=publication,
        per_paper=per_paper,
        correlation=correlation,
        decimals=decimals,
        rounded=rounded,
        ceilings=ceilings,
    )
    size, count = settings.pop("n"), settings.pop("runs", 0)
    _check_count("--n", size, *_SIZES[kind])
    _check_count("--runs", count, 2 if kind == "scenarios" else 0, _MOST_RUNS)
    world = World(**settings)
    if kind == "filter":
        return run_studies(world, size, level=options.level, seed=options.seed)
    if workers is None:
        workers = all_cores() if count >= _RUNS_WORTH_WORKERS else 1
    job: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "progress": options.progress}
    if kind == "literature":
        return simulate_literature(
            world, size, count, level=options.level, seed=options.seed, **job
        )
    from replicast.literature.scenarios import run_scenarios

    return run_scenarios(world, size, count, level=options.level, seed=options.seed, **job)


def _settings(kind: str, **given: float | None) -> dict[str, Any]:
    if kind not in _KINDS:
        raise InputError(f"There is no simulation {kind!r}. Choose from {', '.join(_KINDS)}.")
    chosen = {name: value for name, value in given.items() if value is not None}
    for name in sorted(chosen.keys() - _KINDS[kind].keys()):
        raise InputError(f"--{name.replace('_', '-')} does not apply to {kind}. Leave it out.")
    return {name: value for name, value in (_KINDS[kind] | chosen).items() if value is not None}


def _check_count(option: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        raise InputError(f"{option} is {count:,}. Give a whole number from {least} to {most:,}.")
