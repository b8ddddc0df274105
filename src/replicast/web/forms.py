"""The inputs of each upload form. Each is named like the keyword that it fills."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from replicast.documents.formats import SUFFIXES
from replicast.experiments.table import AB_ROLES
from replicast.literature.audit import METHODS
from replicast.pooling.site_labels import SITE_ROLES
from replicast.tables.findings import ESTIMATE_ROLES, FINDING_ROLES, STATISTIC_ROLES
from replicast.tables.grid import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES
from replicast.tables.roles import Roles


class Input(NamedTuple):
    name: str
    label: str
    hint: str = ""
    kind: Literal["text", "tick", "choice"] = "text"
    choices: Mapping[str, str] = {}
    """Each value with its label. The first is the default."""


class Form(NamedTuple):
    tab: str
    question: str
    about: str
    wanted: str
    example: str
    """A data set that ships with the package."""
    suffixes: tuple[str, ...]
    many_files: bool
    roles: Roles
    main_roles: tuple[str, ...]
    """Offered for correction even where no column fills them."""
    has_groups: bool
    inputs: tuple[Input, ...]


_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", *WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES)
_READING = (
    Input("sheet", "Sheet", "Of a workbook that has several."),
    Input("decimal", "Decimal mark", "", "choice", {"": "automatic", ".": "point", ",": "comma"}),
    Input("encoding", "Encoding", "Unless it is UTF-8, UTF-16 or Windows-1252."),
)
FORMS = {
    "audit": Form(
        tab="Audit",
        question="How far can this literature be trusted?",
        about="See how many of its results would replicate, and how many seem to be missing.",
        wanted="Papers (PDF, Word, HTML), PubMed records, or a table with a row for each result.",
        example="simulated-literature",
        suffixes=(*SUFFIXES, ".gz"),
        many_files=True,
        roles=FINDING_ROLES,
        main_roles=("p", "z", "t", "df", "n", "text", "paper"),
        has_groups=True,
        inputs=(
            Input("method", "Method", "", "choice", {name: name for name in (*METHODS, "all")}),
            Input("each_finding", "List every finding in the downloaded table", kind="tick"),
            Input("all_tests", "Keep adjusted, trend and non-inferiority tests", kind="tick"),
            Input("trials_only", "Only randomised trials", kind="tick"),
            *_READING,
        ),
    ),
    "meta": Form(
        tab="Meta-analysis",
        question="What do these labs show together?",
        about="Pool several studies of one effect, and see what to expect from the next.",
        wanted="A CSV or Excel table with each study’s estimate and its standard error.",
        example="simulated-labs",
        suffixes=_TABLES,
        many_files=False,
        roles={"site": SITE_ROLES["site"], **ESTIMATE_ROLES}
        | {role: STATISTIC_ROLES[role] for role in ("r", "n")},
        main_roles=("site", "estimate", "se"),
        has_groups=True,
        inputs=(
            Input("original", "Original study", "Its name, or its estimate and se: 0.62, 0.25."),
            Input("selection", "Allow for selective publication", kind="tick"),
            Input("formula", "Formula", "For a row for each trial: y ~ x + (1|subject)."),
            Input("term", "Term", "The coefficient to pool; by default the first slope."),
            *_READING,
        ),
    ),
    "ab": Form(
        tab="A/B tests",
        question="How much did these winners really gain?",
        about="Correct the lifts of an archive of tests for the luck that made some of them win.",
        wanted="A CSV or Excel table with each test’s visitors and successes in both arms.",
        example="simulated-ab",
        suffixes=_TABLES,
        many_files=False,
        roles=AB_ROLES,
        main_roles=("control_n", "control_successes", "treatment_n", "treatment_successes"),
        has_groups=False,
        inputs=(
            Input("winners_only", "Learn from the winners alone", kind="tick"),
            Input("absolute", "Take lifts of means as differences", kind="tick"),
            *_READING,
        ),
    ),
}


def keywords_of(form: Form, typed: Mapping[str, str]) -> dict[str, str | bool]:
    """The options that were filled in, and no others: none of them can name a file."""
    kinds = {given.name: given.kind for given in form.inputs}
    kinds |= {"by": "text"} if form.has_groups else {}
    return {
        name: kind == "tick" or value
        for name, kind in kinds.items()
        if (value := typed.get(name, "").strip())
    }
