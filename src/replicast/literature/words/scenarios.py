"""The four reporting scenarios in words."""

from replicast.literature.scenarios import METHODS, SCENARIOS, Scenarios
from replicast.literature.words.simulated_literature import real_effects
from replicast.render.phrases import fixed
from replicast.render.summary import Confidence, Summary, TextTable

NAMES = {
    "A": "exact p-values",
    "B": "three decimals, and p < .001",
    "C": "B, with 20% at two decimals",
    "D": "C, with 20% at the nearest ceiling",
}


def describe(result: Scenarios) -> Summary:
    rmse, bias = result.rmse, result.bias
    wins = int((rmse[:, 0] < rmse[:, -1]).sum())
    rows = [
        (
            f"{scenario}: {NAMES[scenario]}",
            *(f"{fixed(e, 3)} ({b:+z.3f})" for e, b in zip(rmse[row], bias[row], strict=True)),
        )
        for row, scenario in enumerate(SCENARIOS)
    ]
    design = (
        f"{len(result.true_rates)} true false discovery rates from 0 to 1, each with "
        f"{result.n:,} significant p-values"
    )
    return Summary(
        title="The four scenarios of Schimmack and Bartoš",
        answer=[
            f"z-curve came closer to the true false discovery rate than Jager and Leek's method in "
            f"{wins} of the {len(SCENARIOS)} scenarios.",
            f"Its typical error was {fixed(rmse[:, 0].mean(), 3)}, against "
            f"{fixed(rmse[:, -1].mean(), 3)}.",
        ],
        tables=[TextTable("RMSE (and bias) of the false discovery rate", ("", *METHODS), rows)],
        notes=[
            "z-curve's figure is the false discovery risk, a ceiling, so it lies above low rates "
            "by design.",
            f"Schimmack and Bartoš drew power from Lamberink et al. (2018). Here a substitute is "
            f"used. {real_effects(result.world)}",
        ],
        confidence=Confidence("medium", "The ranking can change with the real effects' power."),
        diagnostics=[f"Simulated {design}."],
        methods=(
            f"Following Schimmack and Bartoš (2023), we simulated {design}, and printed them in "
            f"four ways: {'; '.join(f'({key}) {name}' for key, name in NAMES.items())}. "
            f"{real_effects(result.world)}"
        ),
    )
