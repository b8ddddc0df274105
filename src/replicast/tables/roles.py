"""Matching headers to the roles that a command needs."""

from collections.abc import Callable, Mapping, Sequence

from replicast.errors import InputError
from replicast.tables.vocabulary import Roles as Roles, role_of, simplify as simplify


def match_roles(
    headers: Sequence[str], roles: Roles, chosen: Mapping[str, str]
) -> dict[str, list[int]]:
    """The columns that fit each role best: more than one where headers repeat."""
    places: dict[str, list[int]] = {}
    for index, header in enumerate(headers):
        places.setdefault(simplify(header), []).append(index)
    places.pop("", None)

    def find(name: str) -> list[int]:
        alike = places.get(simplify(name), [])
        return [index for index in alike if headers[index] == name] or alike

    found = {role: find(name) for role, name in chosen.items() if find(name)}
    taken = {index for indices in found.values() for index in indices}
    for role, synonyms in roles.items():
        if role not in chosen:
            options = map(find, synonyms if role in synonyms else (role, *synonyms))
            if indices := next((i for i in options if i and i[0] not in taken), None):
                found[role] = indices
    taken = {index for indices in found.values() for index in indices}
    for index, header in enumerate(headers):
        if index not in taken and (role := role_of(header)) in roles and role not in chosen:
            found.setdefault(role, [index])
    return found


def header_score(roles: Roles, chosen: Mapping[str, str]) -> Callable[[Sequence[str]], int]:
    """A function that counts the known headers in a row."""
    names = [*roles, *chosen.values(), *(name for synonyms in roles.values() for name in synonyms)]
    known = set(map(simplify, names)) - {""}

    def is_known(cell: str) -> bool:
        return len(cell) < 200 and (simplify(cell) in known or role_of(cell) in roles)

    return lambda row: len(set(map(simplify, filter(is_known, row))))


def check_chosen_roles(roles: Roles, chosen: Mapping[str, str]) -> None:
    for role in chosen:
        if role not in roles:
            remedy = f"Use {', '.join(roles)}."
            raise InputError(f"names {role!r}, which is not a role here. {remedy}", option="column")
