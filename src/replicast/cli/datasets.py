import replicast
from replicast.cli.shared import show


def datasets(*download: str, json: bool = False) -> None:
    """List the named data sets, which any command takes in place of a file.

    Parameters
    ----------
    download
        Names to download now, or all. With REPLICAST_DATA set, that folder is used instead.
    json
        Print the list, with each file's path, as JSON.
    """
    show(replicast.datasets(*download), as_json=json)
