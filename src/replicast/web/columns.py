"""What was recognised in an upload, with its columns as choices that can be corrected."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from replicast.core.account import Account
from replicast.core.options import Layout
from replicast.documents.files import list_files
from replicast.documents.formats import is_table
from replicast.errors import InputError
from replicast.render.summary import account_in_words
from replicast.tables.table import NO_COLUMN, read_table
from replicast.web.forms import Form, label_of, templates

_PREFIX = "column-"
_MOST_HEADERS = 500
_GROUPS_OF_PAPERS = ("journal", "year", "publication_type", "section", "paper")


class Choice(NamedTuple):
    name: str
    label: str
    found: str
    """The header that filled the role, if any."""
    chosen: str


def chosen_columns(form: Form, typed: Mapping[str, str]) -> dict[str, str]:
    return {role: header for role in form.roles if (header := typed.get(_PREFIX + role))}


def columns_panel(
    form: Form, paths: Sequence[Path], typed: Mapping[str, str], account: Account | None
) -> str:
    """Without the `account` of a result, it shows what the first table's headers suggest."""
    if account and account.columns:
        found, headers = account.columns, [*account.columns.values(), *account.ignored]
    else:
        found, headers = _recognised(form, paths, typed)
    chosen = chosen_columns(form, typed)
    main: list[Choice] = []
    others: list[Choice] = []
    for role in form.roles if headers else ():
        is_main = role in found or role in chosen or (role in form.main_roles and not account)
        choice = Choice(_PREFIX + role, label_of(role), found.get(role, ""), chosen.get(role, ""))
        (main if is_main else others).append(choice)
    headers = list(dict.fromkeys(headers))[:_MOST_HEADERS]
    groups = headers or (_GROUPS_OF_PAPERS if account or typed.get("by") else ())
    return templates.get_template("columns.html").render(
        counts=account_in_words(account)[: 1 + len(account.excluded)] if account else (),
        main=main,
        others=others,
        headers=headers,
        no_column=NO_COLUMN,
        groups=groups if "by" in form.inputs else (),
        by=typed.get("by", ""),
    )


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
