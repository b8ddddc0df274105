from replicast.account import Account
from replicast.catalog.registry import DATASETS, local_copy, locate
from replicast.errors import InputError
from replicast.models.datasets import Catalogue, Entry


def datasets(*download: str) -> Catalogue:
    """List the named data sets, after downloading those in `download` (or "all").

    Any command takes these names in place of a file. Downloads are checked against their
    checksums and cached. With the variable `REPLICAST_DATA`, that folder is used instead.
    """
    for name in DATASETS if "all" in download else download:
        if name not in DATASETS:
            raise InputError(f"There is no data set {name!r}. Choose from {', '.join(DATASETS)}.")
        locate(name)
    entries = [
        Entry(name, data.command, not data.remote, data.about, str(local_copy(name) or ""))
        for name, data in DATASETS.items()
    ]
    return Catalogue(entries=entries, account=Account("", len(entries)), level=0.95)
