"""The finding that `forecast` and `plan` are asked about, however it was given."""

import numpy as np

from replicast.core.findings import Findings
from replicast.core.options import Options, Source
from replicast.errors import InputError
from replicast.replication.flags import Statistics, read_flags


def given_findings(
    source: Source | None,
    statistics: Statistics,
    options: Options,
    *,
    sentence: str | None,
    field: str | None,
    replication_n: float | None,
    secondary_data: bool,
) -> Findings:
    """Options fill in what a sentence or a table leaves open. They never overrule it."""
    findings = _read(source, sentence, statistics, options)
    if field:
        own = findings.labels("field")
        findings = findings.with_columns(field=np.where(own == "", field, own))
    if secondary_data and "secondary_data" not in findings.columns:
        findings = findings.with_columns(secondary_data=np.ones(len(findings), dtype=bool))
    for name, value in (("n", statistics["n"]), ("replication_n", replication_n)):
        if value is None:
            continue
        flag, stated = "--" + name.replace("_", "-"), findings.numbers(name)
        if not 4 <= value < np.inf:
            raise InputError(f"{flag} is {value:g}. Give a sample size of 4 or more.")
        if (~np.isnan(stated) & (stated != value)).any():
            findings = findings.note(f"{flag} was used only where the input gives no {name}.")
        findings = findings.with_columns(**{name: np.nan_to_num(stated, nan=value)})
    return findings


def _read(
    source: Source | None, sentence: str | None, statistics: Statistics, options: Options
) -> Findings:
    if source is None and sentence is None:
        return read_flags(statistics)
    from replicast.documents.inputs import read_findings, read_sentence

    others = {**statistics, "n": None, "sentence": None if source is None else sentence}
    if clash := [name for name, value in others.items() if value is not None]:
        raise InputError(f"Give either a sentence or file, or --{clash[0]}, not both.")
    return read_sentence(sentence or "") if source is None else read_findings([source], options)
