"""What was recognised in an input, as choices that can be corrected: columns, and results."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from replicast.core.account import Account
from replicast.core.options import Layout
from replicast.documents.files import list_files
from replicast.documents.formats import is_table
from replicast.errors import InputError
from replicast.papers.reviewed import Claim
from replicast.render.summary import account_in_words
from replicast.tables.table import NO_COLUMN, read_table
from replicast.web.forms import Form, templates
from replicast.web.inputs import label_of

_PREFIX = "column-"
_RARE_ROLES = ("test_type", "statistic_relation", "weight", "p_decimals", "z_low", "z_high")
_MOST_HEADERS = 500
_GROUPS_OF_PAPERS = ("journal", "year", "publication_type", "section", "paper")


class Choice(NamedTuple):
    name: str
    label: str
    found: str
    """The header that filled the role, if any."""
    chosen: str

    @property
    def can_be_off(self) -> bool:
        is_role = self.name.startswith(_PREFIX)
        return bool(self.found or self.chosen) if is_role else self.name in ("site", "cluster")


def chosen_columns(typed: Mapping[str, str]) -> dict[str, str]:
    named = (
        (name.removeprefix(_PREFIX), typed[name]) for name in typed if name.startswith(_PREFIX)
    )
    return {role: header for role, header in named if header}


def columns_panel(
    form: Form, paths: Sequence[Path], typed: Mapping[str, str], account: Account | None
) -> str:
    """Without the `account` of a result, it shows what the first table's headers suggest."""
    if account and account.columns:
        found, headers = account.columns, [*account.columns.values(), *account.ignored]
    else:
        found, headers = _recognised(form, paths, typed)
    chosen = chosen_columns(typed)
    roles = dict.fromkeys(
        [*form.roles, *(role for role in found if role.split()[0] not in form.inputs)]
    )
    main: list[Choice] = []
    others: list[Choice] = []
    for role in (role for role in roles if headers and role not in _RARE_ROLES):
        is_main = role in found or role in chosen or (role in form.main_roles and not account)
        choice = Choice(_PREFIX + role, label_of(role), found.get(role, ""), chosen.get(role, ""))
        (main if is_main else others).append(choice)
    headers = list(dict.fromkeys(headers))[:_MOST_HEADERS]
    groups = headers or (_GROUPS_OF_PAPERS if form.verb == "audit" else ())
    return str(
        _macros().columns(
            account_in_words(account)[: 1 + len(account.excluded)] if account else (),
            main,
            others,
            headers,
            list(_groupings(form, typed, found)) if groups else (),
            groups,
        )
    )


def _groupings(form: Form, typed: Mapping[str, str], found: Mapping[str, str]) -> Iterator[Choice]:
    """The options that name a column. One that takes several always has room for one more."""
    for name, given in form.inputs.items():
        if given.kind == "column":
            chosen = [line for line in typed.get(name, "").splitlines() if line]
            for header in [*chosen, ""] if given.option.takes_many or not chosen else chosen:
                yield Choice(name, given.label, found.get(name, ""), header)


class ShownResult(NamedTuple):
    number: int
    is_chosen: bool
    before: str
    text: str
    after: str
    remark: str

    @classmethod
    def of(cls, claim: Claim, number: int, is_chosen: bool) -> "ShownResult":
        """A result in bold within its sentence."""
        before, text, after = claim.sentence.partition(claim.text)
        parts = (before, text, after) if text else (f"{claim.sentence} ", claim.text, "")
        page = f"page {claim.page}" if claim.page else ""
        remark = "; ".join(filter(None, [claim.why if claim.main else "", page]))
        return cls(number, is_chosen, *parts, remark)


def results_panel(
    form: Form, name: str, results: Sequence[ShownResult], typed: Mapping[str, str]
) -> str:
    """A choice among the results of a text, for the option `name`. Empty if there is no choice."""
    if len(results) < 2:
        return ""
    kind = "checkbox" if form.inputs[name].option.takes_many else "radio"
    return str(_macros().results(form.verb, name, kind, label_of(name), results, name not in typed))


def _macros() -> Any:
    return templates.get_template("panels.html", globals={"no_column": NO_COLUMN}).module


def _recognised(
    form: Form, paths: Sequence[Path], typed: Mapping[str, str]
) -> tuple[Mapping[str, str], list[str]]:
    layout = Layout(
        encoding=typed.get("encoding", "").strip() or None,
        sheet=typed.get("sheet", "").strip() or None,
    )
    for file in list_files(map(str, paths), set()):
        if form.many_files and not is_table(file, layout):
            continue
        try:
            table = read_table(file.path, form.roles, layout)
        except InputError:
            break
        found = {role: table.header(role) for role in table.places}
        return found, list(filter(None, table.grid.headers))
    return {}, []
