"""One finding given as options: `--p 0.03 --n 80`."""

import math
from typing import TypedDict

import numpy as np

from replicast.core.account import Account
from replicast.core.findings import Findings, Reading, reading_of_p
from replicast.errors import InputError
from replicast.numerics import tails
from replicast.numerics.arrays import Column
from replicast.tables import values as cells


class Statistics(TypedDict):
    """What a user typed; None where nothing."""

    p: float | str | None
    z: float | None
    t: float | None
    df: float | None
    r: float | None
    n: float | None
    estimate: float | None
    se: float | None


def read_flags(given: Statistics) -> Findings:
    """By the precedence of a table's columns. A p given like this is exact."""
    number = {name: _number(name, value) for name, value in given.items() if name != "p"}
    for name, partner in (("estimate", "se"), ("se", "estimate"), ("t", "df"), ("r", "n")):
        if not math.isnan(number[name]) and math.isnan(number[partner]):
            raise InputError(f"--{name} needs --{partner}.")
    for name in ("se", "df"):
        if number[name] <= 0:
            raise InputError(f"--{name} is {number[name]:g}. Give a number above zero.")
    if abs(number["r"]) >= 1:
        raise InputError(f"--r is {number['r']:g}. Give a correlation between -1 and 1.")
    if number["n"] < 4:
        raise InputError(f"--n is {number['n']:g}, which is too small. Give 4 or more.")
    columns: dict[str, Column] = {
        "estimate": np.array([number["estimate"]]),
        "se": np.array([number["se"]]),
        "n": np.array([number["n"]]),
        "df1": np.array([number["df"]]),
        "test": np.array(["t"], dtype=object),
    }
    from_p = None if given["p"] is None else _read_p(given["p"])
    ways: dict[str, float | Column] = {
        "estimate": number["estimate"] / number["se"],
        "z": number["z"],
        "t": tails.z_from_t(number["t"], number["df"]),
        "r": tails.z_from_t(tails.t_from_r(number["r"], number["n"] - 2), number["n"] - 2),
    }
    usable = [name for name, z in ways.items() if not np.isnan(z)]
    account = Account("", 1)
    if unused := [*usable, *(["p"] if from_p else [])][1:]:
        account = account.note(f"--{usable[0]} gave the finding; --{unused[0]} was not needed.")
    if usable:
        z = np.abs(np.atleast_1d(ways[usable[0]]))
        return Findings(z, z, z, columns, account)
    if from_p:
        return Findings(*from_p[0], columns | from_p[1], account)
    raise InputError(
        'Give a finding: a sentence such as "t(98) = 2.10, p = .038", a file, or --p and --n.'
    )


def _number(name: str, value: object) -> float:
    if value is None:
        return math.nan
    if isinstance(value, int | float | np.number) and math.isfinite(value):
        return float(value)
    raise InputError(f"--{name} is {value!r}. Give one finite number; for many, pass a table.")


def _read_p(typed: float | str) -> tuple[Reading, dict[str, Column]]:
    try:
        p, relation, _ = cells.p_value(typed)
    except ValueError:
        p, relation = math.nan, ""
    if relation != "ns" and not 0 < p <= 1:
        raise InputError(
            f"--p is {typed}. Give a number above 0 and up to 1, or a bound such as '<.001'."
        )
    columns = {"p": np.array([p], dtype=float), "p_relation": np.array([relation], dtype=object)}
    return reading_of_p(np.log(columns["p"]), columns["p_relation"], np.inf), columns
