"""The candidates for the default pair model, each refitted with every project held out in turn."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.timing import DATA
from replicast.numerics.priors import HalfNormal, Normal
from replicast.numerics.scoring import brier_scores, mean_and_se
from replicast.replication.models.choice import set_up
from replicast.replication.models.general import GeneralModel
from replicast.replication.models.likelihood import Likelihood, paper_codes
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.record import Scores
from replicast.replication.pair_table import read_pairs

BIAS = ("biased_share", "secondary_bias", "bias_spread")
FIELDS = ("field_sd", "field")


@dataclass(frozen=True, kw_only=True)
class Reduced(GeneralModel):
    without: tuple[str, ...]

    def own_priors(self):
        priors = super().own_priors().items()
        return {name: p for name, p in priors if name.partition("[")[0] not in self.without}

    def prepare(self, draws):
        nothing = np.full(len(draws["effect_sd"]), 1e-12)
        return super().prepare(dict.fromkeys(super().own_priors(), nothing) | dict(draws))


@dataclass(frozen=True, kw_only=True)
class WithProjects(GeneralModel):
    """Its groups are `field/project`. The project `new` stands for one that it has not seen."""

    def own_priors(self):
        priors = GeneralModel(name=self.name).own_priors()
        priors |= dict.fromkeys(("field_sd", "project_sd"), HalfNormal(0.5))
        for field, project in (name.split("/") for name in self.fields):
            priors |= {f"field[{field}]": Normal(0, 1), f"project[{project}]": Normal(0, 1)}
        return priors

    def tables(self, draws):
        shifts = [
            draws["field_sd"] * draws[f"field[{field}]"]
            + draws["project_sd"] * draws[f"project[{project}]"]
            for field, project in (name.split("/") for name in self.fields)
        ]
        return GeneralModel(name=self.name).tables(draws) | {"doubt": np.exp(-np.array(shifts))}


def held_out(model, pairs, forecast_fields, keep_originals=True):
    probability = np.empty(len(pairs))
    for project in set(pairs.project):
        rows = pairs.project == project
        training = pairs.without_repeats(rows) if keep_originals else pairs.take(~rows)
        posterior, test = Likelihood(model, training).posterior(0), pairs.take(rows)
        fields = forecast_fields[rows]
        studies = model.studies(test.estimate_o, test.se_o, fields, test.secondary_data)
        belief = model.belief(model.prepare(posterior.draws), studies)
        probability[rows] = (
            Outcome().chance(belief, studies, test.se_r[:, None]) @ posterior.weights
        )
    return probability


def main():
    model, pairs = set_up("default", read_pairs(DATA / "pairs" / "corpus.csv"))
    crossed, new = pairs.field + "/" + pairs.project, pairs.field + "/new"
    with_projects = WithProjects(name="default", fields=tuple(sorted({*crossed, *new})))
    forecasts = {
        "1. heavy tails": held_out(
            Reduced(name="default", without=BIAS + FIELDS), pairs, pairs.field
        ),
        "2. and biased results": held_out(
            Reduced(name="default", without=FIELDS), pairs, pairs.field
        ),
        "3. and fields": held_out(model, pairs, pairs.field),
        "4. and projects": held_out(with_projects, replace(pairs, field=crossed), new),
        "3, originals hidden too": held_out(model, pairs, pairs.field, keep_originals=False),
        "3, no field given": held_out(model, pairs, np.full(len(pairs), "", dtype=object)),
    }
    success = Outcome().happened(pairs)
    best = min((brier_scores(p, success) for p in forecasts.values()), key=np.mean)
    for name, probability in forecasts.items():
        scores = Scores.of(probability, success)
        gap, se = mean_and_se(brier_scores(probability, success) - best, paper_codes(pairs))
        print(
            f"{name:<24} Brier {scores.brier:.4f} (best + {gap:.4f}, se {se:.4f})  "
            f"AUC {scores.auc:.3f}  slope {scores.slope:.2f}  "
            f"expected {scores.expected:.0f}, observed {scores.observed}"
        )
