"""Findings in running text."""

import math
import re

from replicast.read.statistics.records import Found, PValue, Scan, Statistic

_RESULT = re.compile(
    r"(?:\b([tFr])\((\d+)(?:, ?(\d+))?\) ?= ?(-?\d*\.(\d+)), )?\b[pP] ?([=<>]) ?(0?\.(\d*[1-9]0*))"
)


def scan(text: str) -> Scan:
    found = []
    for match in _RESULT.finditer(text):
        test, df1, df2, value, digits, relation, p, p_digits = match.groups()
        printed = PValue(relation, float(p), math.log(float(p)), len(p_digits))
        statistic = None
        if test:
            df = float(df1), float(df2 or "nan")
            statistic = Statistic(test, "=", float(value), len(digits), *df)
        found.append(Found(*match.span(), match[0], match[0], printed, statistic))
    return Scan(found, [])
