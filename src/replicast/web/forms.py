"""The page's forms. Each arranges the options that its verb declares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import replicast
from replicast.documents.formats import SUFFIXES
from replicast.experiments.table import AB_ROLES
from replicast.render.report.layout import environment
from replicast.replication.pair_table import PAIR_ROLES
from replicast.tables.effects import ARM_ROLES
from replicast.tables.findings import FINDING_ROLES
from replicast.tables.grid import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES
from replicast.tables.roles import Roles
from replicast.tables.vocabulary import STATISTIC_ROLES
from replicast.verbs.declaration import options_of, sections
from replicast.web.inputs import Input

templates = environment(Path(__file__).with_name("templates"))
_NOT_ON_THE_PAGE = ("json", "details", "figure_name", "column", "workers", "scheduler")
"""Beside the paths: nothing that is typed on the page may name a file or a host."""
_READING = ("sheet", "encoding", "decimal")
_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".gz", *WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES)
_STATISTICS = ("z", "t", "df", "r", "d", "estimate", "se", "ci_low", "ci_high")


class Way(NamedTuple):
    """One of the ways to give a question's input."""

    label: str
    needs: tuple[str, ...]
    """The inputs without which there is nothing to ask."""
    others: tuple[str, ...] = ()
    """Inputs that apply to this way and not to all."""

    @property
    def name(self) -> str:
        return self.needs[0]

    @property
    def alternatives(self) -> list[list[str]]:
        """For each need, the inputs that meet it: any statistic will do for a p."""
        return [
            [need, *(n for name in _STATISTICS if (n := need.replace("p", name, 1)) in self.others)]
            for need in self.needs
        ]


@dataclass(frozen=True, kw_only=True)
class Form:
    verb: str
    tab: str
    about: str
    ways: tuple[Way, ...]
    in_sight: tuple[str, ...] = ()
    """What the job depends on. All other options are folded away."""
    omitted: tuple[str, ...] = ()
    """Options that another form serves."""
    files: tuple[str, ...] = ()
    """The options that take an uploaded file."""
    example: Mapping[str, str]
    """What to fill in. Under "example", a data set that ships with the package."""
    wanted: str = ""
    suffixes: tuple[str, ...] = _TABLES
    many_files: bool = False
    roles: Roles = field(default_factory=dict)
    main_roles: tuple[str, ...] = ()
    """Offered for correction even where no column fills them."""

    @property
    def question(self) -> str:
        return sections(getattr(replicast, self.verb))[""].splitlines()[0]

    @cached_property
    def inputs(self) -> dict[str, Input]:
        left_out = (*_NOT_ON_THE_PAGE, *self.omitted)
        return {
            option.name: Input(option)
            for option in options_of(getattr(replicast, self.verb))
            if option.typed_as and option.name not in left_out
            if not option.is_path or option.name in ("calibration", *self.files)
        }

    @property
    def main_inputs(self) -> list[str]:
        return list(dict.fromkeys([*(n for way in self.ways for n in way.needs), *self.in_sight]))

    @property
    def other_inputs(self) -> list[str]:
        """Choices of a column stand beside the columns, and choices of a result beside those."""
        placed = (*self.main_inputs, "which", "claim")
        return [n for n, given in self.inputs.items() if n not in placed and given.kind != "column"]

    def ways_of(self, name: str) -> list[str]:
        """Empty for an input that applies to all."""
        return [way.name for way in self.ways if name in (*way.needs, *way.others)]

    def keywords(self, typed: Mapping[str, str]) -> dict[str, Any]:
        """The options that were filled in, and no others."""
        return {
            name: given.value_of(text)
            for name, given in self.inputs.items()
            if given.kind != "file" and (text := typed.get(name, "").strip())
            if text != given.default
        }


def _of_files(label: str, *others: str) -> Way:
    return Way(label, ("files",), (*_READING, *others))


FORECAST = Form(
    verb="forecast",
    tab="Forecast",
    about="See how findings like it have fared when others repeated them.",
    ways=(
        Way("Paste a sentence", ("sentence",)),
        Way("Type numbers", ("p",), _STATISTICS),
    ),
    in_sight=("n", "field", "replication_n"),
    omitted=_READING,
    example={
        "sentence": "The trained group recalled more words, t(98) = 3.10, p = .003.",
        "field": "cognitive",
    },
)
_REVIEW = Form(
    verb="review",
    tab="Paper",
    about="See a paper’s main claims, their chances, and whether its statistics add up.",
    ways=(_of_files("Drop a paper"), Way("Paste its text", ("text",))),
    in_sight=("field", "n"),
    example={
        "way": "text",
        "text": "This abstract is made up. We randomly assigned 912 patients to the drug or to "
        "placebo. The primary outcome, readmission within 30 days, was less common with the "
        "drug (hazard ratio, 0.78; 95% CI, 0.65 to 0.94; P = 0.008). Mortality did not differ "
        "(hazard ratio, 0.95; 95% CI, 0.70 to 1.29; P = 0.74). Nausea was more common with the "
        "drug (12% vs. 7%, P = 0.01).",
        "field": "medicine",
    },
    wanted="PDF, Word, HTML, JATS or LaTeX. Several papers give a row each.",
    suffixes=(*SUFFIXES, ".gz"),
    many_files=True,
)
_PLAN = Form(
    verb="plan",
    tab="Plan",
    about="Rank findings by what a repeat would teach, with a size for each.",
    ways=(_of_files("A table"),),
    in_sight=("budget", "field"),
    omitted=("sentence", "p", "which", *_STATISTICS),
    example={"example": "simulated-literature"},
    wanted="A CSV or Excel table with a row for each candidate: its result and sample size.",
    roles=FINDING_ROLES,
    main_roles=("p", "n"),
)
_COMPARE = Form(
    verb="compare",
    tab="Compare",
    about="Judge a finished repeat against its original.",
    ways=(
        Way(
            "Two results",
            ("original_sentence", "repeat_sentence"),
            ("n_o", "n_r"),
        ),
        Way(
            "Numbers",
            ("p_o", "p_r"),
            tuple(f"{name}_{arm}" for name in ("n", *_STATISTICS) for arm in "or"),
        ),
        _of_files("A table"),
    ),
    in_sight=("n_o", "n_r", "direction", "field"),
    example={
        "original_sentence": "t(38) = 2.50, p = .017",
        "repeat_sentence": "t(198) = 0.80, p = .42",
        "direction": "same",
        "field": "social",
    },
    wanted="A CSV or Excel table with a row for each pair: columns that end in _o and _r.",
    roles=PAIR_ROLES,
    main_roles=("z_o", "n_o", "z_r", "n_r"),
)
_AUDIT = Form(
    verb="audit",
    tab="Audit",
    about="See how many of its results would replicate, and how many seem to be missing.",
    ways=(_of_files("Files"),),
    in_sight=("method", "complete", "tables"),
    example={"example": "simulated-literature"},
    wanted="Papers (PDF, Word, HTML), exported records, or a table with a row for each result.",
    suffixes=(*SUFFIXES, ".gz"),
    many_files=True,
    roles=FINDING_ROLES,
    main_roles=("p", "z", "t", "df", "n", "text", "paper"),
)
_META = Form(
    verb="meta",
    tab="Meta-analysis",
    about="Pool several studies of one effect, and see what to expect from the next.",
    ways=(_of_files("A table"),),
    in_sight=("complete", "scale", "measure", "original"),
    example={"example": "simulated-labs"},
    wanted="A CSV or Excel table with each study’s effect, or its counts, or its means and sds.",
    roles={**STATISTIC_ROLES, **ARM_ROLES},
    main_roles=("estimate", "se"),
)
_AB = Form(
    verb="ab",
    tab="A/B tests",
    about="Correct the lifts of an archive of tests for the luck that made some of them win.",
    ways=(
        _of_files(
            "An archive",
            "control",
            "complete",
            "winners_only",
            "variants",
            "metric",
            "lower_is_better_for",
        ),
        Way("One new test", ("control", "treatment")),
    ),
    in_sight=("lower_is_better", "variants", "prior"),
    files=("prior",),
    example={"example": "simulated-ab"},
    wanted="Your platform’s export, with a row for each test or for each variant.",
    roles=AB_ROLES,
    main_roles=(
        "test",
        "variant",
        "n",
        "successes",
        "control_n",
        "control_successes",
        "treatment_n",
        "treatment_successes",
    ),
)
FORMS = {form.verb: form for form in (_REVIEW, _PLAN, _COMPARE, _AUDIT, _META, _AB)}
"""The forms that the worker answers."""
