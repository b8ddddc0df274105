"""Findings of text as analyses take them: each with a z, and all else in the account.

A sentence needs only this, and none of the readers of files and tables.
"""

from collections.abc import Sequence
from dataclasses import replace

from replicast.core.account import Account
from replicast.core.findings import Findings, without_unusable
from replicast.documents.batch import (
    FileStatus,
    Scanner,
    are_deleted,
    deleted_in,
    digest_of,
    notes_of,
)
from replicast.documents.document import File
from replicast.documents.plain import text_pieces
from replicast.errors import InputError

UNREAD = "looks like a result but could not be read"


def read_sentence(text: str) -> Findings:
    """The findings in a piece of text. Without one that gives a z, the error says why."""
    scanner = Scanner(())
    scanner.statuses.append(status := FileStatus(File("the text", "the text")))
    for piece in text_pieces(text):
        scanner.read(piece, status)
    batch = scanner.batch()
    findings = accounted(batch.findings, "the text", batch.statuses)
    if len(findings):
        return findings
    cause = "has no test result that can be read"
    if batch.unread:
        cause = "cannot be read at {text!r}: {reason}".format_map(batch.unread[0])
    shown = text if len(text) <= 80 else text[:80] + "…"
    raise InputError(f'{shown!r} {cause}. Write it like "t(98) = 2.10, p = .038".')


def accounted(findings: Findings, source: str, statuses: Sequence[FileStatus]) -> Findings:
    account = Account(source, 0, sha256=digest_of(statuses)).note(*notes_of(statuses))
    if (documents := sum(status.documents for status in statuses)) > 1:
        fruitful = sum(status.with_findings for status in statuses)
        account = account.note(f"Of {documents:,} documents, {fruitful:,} report a result.")
    if pmids := deleted_in(statuses):
        findings = findings.take(~are_deleted(findings, pmids))
    failed = [(status.problem, status.file.name) for status in statuses if status.problem]
    unread = [status.file.name for status in statuses for _ in range(status.unread)]
    return with_losses(findings, account, unread, failed)


def with_losses(
    findings: Findings, account: Account, unread: Sequence[str], failed: Sequence[tuple[str, str]]
) -> Findings:
    """A file that failed counts as one finding lost, since nobody knows how many it held."""
    account = replace(
        account,
        read=len(findings) + len(unread) + len(failed),
        unit="findings",
        excluded={},
        places={},
    )
    account = account.exclude(UNREAD, unread)
    for reason, name in failed:
        account = account.exclude(f"a file not read in full ({reason})", [name])
    return without_unusable(replace(findings, account=account))
