"""The columns that say which site, and which group of sites, a row belongs to."""

from dataclasses import replace

from replicast.read.layout import Layout, Source
from replicast.read.roles import Roles
from replicast.read.table import Table, read_table

SITE_ROLES: Roles = {
    "site": (
        *("lab", "laboratory", "study", "site name", "lab name", "study name", "study label"),
        *("site id", "lab id", "study id", "studlab", "slab", "centre", "center", "author"),
        *("authors", "school", "team", "label", "name"),
    ),
    "by": (),
}


def read_with_sites(
    source: Source, roles: Roles, layout: Layout, site: str | None, by: str | None
) -> Table:
    """A table with the roles "site" and "by" besides `roles`. The site "none" means no column."""
    named = {"site": None if site == "none" else site, "by": by}
    chosen = {**layout.column, **{role: name for role, name in named.items() if name}}
    table = read_table(source, {**SITE_ROLES, **roles}, replace(layout, column=chosen))
    unwanted = {"site"} if site == "none" else set()
    if "by" not in chosen:
        unwanted.add("by")
    return replace(table, places={r: at for r, at in table.places.items() if r not in unwanted})
