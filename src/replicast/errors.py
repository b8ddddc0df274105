"""The errors that replicast raises on purpose. Each message names the place and the remedy."""

from replicast.spelling import spelled


class ReplicastError(Exception):
    """A failure that a user can act on. The command line prints it without a traceback."""


class InputError(ReplicastError, ValueError):
    """A file, cell or option that cannot be used.

    Attributes
    ----------
    option
        The keyword at fault, or None. The message then opens with it, as its user writes it.
    """

    def __init__(self, message: str, *, option: str | None = None) -> None:
        super().__init__(f"{spelled(option)} {message}" if option else message)
        self.option = option


class ConvergenceError(ReplicastError):
    """A fit failed its own diagnostics, so there is no answer to show."""
