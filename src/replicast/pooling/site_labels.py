"""The columns that say which site, and which group of sites, a row belongs to."""

from dataclasses import replace

from replicast.core.options import Layout, Source
from replicast.tables.roles import Roles
from replicast.tables.table import NO_COLUMN, Table, read_table
from replicast.tables.vocabulary import STUDY_NAMES

SITE_ROLES: Roles = {"site": ("site", *STUDY_NAMES), "by": ()}


def read_with_sites(
    source: Source, roles: Roles, layout: Layout, site: str | None, by: str | None
) -> Table:
    """A table with the roles "site" and "by" besides `roles`. The site "none" means no column."""
    named = {role: name for role, name in (("site", site), ("by", by)) if name}
    chosen = {"by": NO_COLUMN, **layout.column, **named}
    return read_table(source, {**SITE_ROLES, **roles}, replace(layout, column=chosen))
