"""lme4's formulas, such as `y ~ scale(x) * group + (1|subject) + (x||item)`. Nothing is run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from replicast.errors import InputError

FUNCTIONS = ("scale", "log", "log2", "log10", "sqrt", "factor")
LONGEST_FORMULA = 2000
MOST_TERMS = 128
MOST_DEPTH = 10
_TOKEN = re.compile(r"`[^`]+`|[\w.]+|\|\||\S")
_NAME = re.compile(r"`[^`]+`|(?:[^\W\d]|\.[^\W\d])[\w.]*")


class Variable(NamedTuple):
    column: str
    functions: tuple[str, ...] = ()
    """The innermost first."""

    def __str__(self) -> str:
        calls = "".join(f"{function}(" for function in reversed(self.functions))
        return calls + self.column + ")" * len(self.functions)


Term = tuple[Variable, ...]
"""A product of variables. The empty one is the intercept."""


class Random(NamedTuple):
    """Effects that vary over the levels of `grouping`, and may correlate."""

    terms: tuple[Term, ...]
    grouping: Term


class Formula(NamedTuple):
    response: Variable
    fixed: tuple[Term, ...]
    random: tuple[Random, ...]

    @property
    def predictors(self) -> list[Variable]:
        terms = [*self.fixed, *(term for part in self.random for term in part.terms)]
        return list(dict.fromkeys(variable for term in terms for variable in term))

    @property
    def columns(self) -> list[str]:
        groupings = (variable for part in self.random for variable in part.grouping)
        return list(dict.fromkeys(v.column for v in (self.response, *self.predictors, *groupings)))


def parse_formula(text: str) -> Formula:
    if len(text) > LONGEST_FORMULA:
        raise InputError(
            f"is over {LONGEST_FORMULA:,} characters long. Shorten it.", option="formula"
        )
    parser = _Parser(list(_TOKEN.finditer(text)))
    response = parser.variable()
    parser.expect("~")
    fixed = parser.sum(intercept=True)
    if parser.peek():
        raise parser.unexpected("+ or the end")
    if not fixed:
        raise InputError(
            "has no fixed term to pool. Write it like y ~ x + (1|subject).", option="formula"
        )
    return Formula(response, tuple(fixed), tuple(dict.fromkeys(parser.random)))


@dataclass
class _Parser:
    tokens: list[re.Match[str]]
    place: int = 0
    depth: int = 0
    random: list[Random] = field(default_factory=list)

    def peek(self) -> str:
        return self.tokens[self.place][0] if self.place < len(self.tokens) else ""

    def take(self, *wanted: str) -> str:
        token = self.peek() if self.peek() in wanted else ""
        self.place += bool(token)
        return token

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.unexpected(token)

    def unexpected(self, wanted: str) -> InputError:
        found = "ends"
        if self.peek():
            found = f"has {self.peek()[:40]!r} at character {self.tokens[self.place].start() + 1}"
        return InputError(
            f"{found} where it needs {wanted}. Write it like y ~ x * z + (1|subject) + "
            "(x||item), with `backticks` around a name that has spaces.",
            option="formula",
        )

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise InputError(
                f"nests brackets over {MOST_DEPTH} deep. Simplify it.", option="formula"
            )

    def ascend(self) -> None:
        self.expect(")")
        self.depth -= 1

    def sum(self, *, intercept: bool) -> list[Term]:
        terms: list[Term] = [()] if intercept else []
        sign = self.take("-") or "+"
        while sign:
            number = self.take("0", "1") if intercept else ""
            if not number and intercept and not self.depth and self.bar_is_next():
                self.random_part()
            else:
                named = [()] if number else self.product()
                if (sign == "+") != (number == "0"):
                    terms = _distinct([*terms, *named])
                else:
                    terms = [term for term in terms if set(term) not in map(set, named)]
            sign = self.take("+", "-")
        return sorted(terms, key=len)

    def product(self) -> list[Term]:
        terms = self.interaction()
        while operator := self.take("*", "/"):
            right = self.interaction()
            if operator == "*":
                terms = _distinct([*terms, *right, *_crossed(terms, right)])
            else:
                terms = _distinct([*terms, *_crossed([sum(terms, ())], right)])
        return terms

    def interaction(self) -> list[Term]:
        terms = self.atom()
        while self.take(":"):
            terms = _distinct(_crossed(terms, self.atom()))
        return terms

    def atom(self) -> list[Term]:
        if not self.take("("):
            return [(self.variable(),)]
        self.descend()
        terms = self.sum(intercept=False)
        self.ascend()
        return terms

    def variable(self) -> Variable:
        if not _NAME.fullmatch(self.peek()):
            raise self.unexpected("a column's name")
        name = self.take(self.peek()).strip("`")
        if not self.take("("):
            return Variable(name)
        if (function := name.removeprefix("as.")) not in FUNCTIONS:
            raise InputError(
                f"has {name[:40]}(), which is not known. Use {', '.join(FUNCTIONS)}, or add the "
                "computed column to the file.",
                option="formula",
            )
        self.descend()
        inner = self.variable()
        self.ascend()
        return Variable(inner.column, (*inner.functions, function))

    def bar_is_next(self) -> bool:
        """Whether the next token opens brackets that hold a bar."""
        depth = 0
        for token in self.tokens[self.place :]:
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth <= 0 or token[0] in ("|", "||"):
                return depth == 1
        return False

    def random_part(self) -> None:
        self.expect("(")
        self.descend()
        terms = self.sum(intercept=True)
        bar = self.take("|", "||")
        if not (bar and terms):
            raise self.unexpected("effects and then a bar")
        parts = [tuple(terms)] if bar == "|" else [(term,) for term in terms]
        self.random += [Random(part, grouping) for grouping in self.product() for part in parts]
        self.ascend()
        _check_count(self.random)


def _crossed(left: list[Term], right: list[Term]) -> Iterator[Term]:
    return (tuple(dict.fromkeys(first + second)) for first in left for second in right)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[frozenset[Variable], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
    _check_count(list(found))
    return list(found.values())


def _check_count(terms: list[Random] | list[frozenset[Variable]]) -> None:
    if len(terms) > MOST_TERMS:
        raise InputError(
            f"expands to over {MOST_TERMS} terms. Drop some interactions.", option="formula"
        )
