"""The errors that replicast raises on purpose. Each message names the place and the remedy."""


class ReplicastError(Exception):
    """A failure that a user can act on. The command line prints it without a traceback."""


class InputError(ReplicastError, ValueError):
    """A file, cell or option that cannot be used."""


class ConvergenceError(ReplicastError):
    """A fit failed its own diagnostics, so there is no answer to show."""
