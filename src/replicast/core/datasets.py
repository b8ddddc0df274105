"""The named data sets, and where to find each."""

import os
from dataclasses import dataclass
from pathlib import Path

from replicast.core.options import Source
from replicast.errors import InputError, ReplicastError

DOWNLOAD_BASE = "https://raw.githubusercontent.com/"


@dataclass(frozen=True)
class Dataset:
    file: str
    command: str
    about: str
    remote: str = ""
    """The path under `DOWNLOAD_BASE`. Without one, the file is simulated and ships with us."""
    sha256: str = ""


DATASETS = {
    "rpp": Dataset(
        "rpp_data.csv",
        "fit",
        "Reproducibility Project: Psychology, master file (Open Science Collaboration 2015)",
        "CenterForOpenScience/rpp/c755df6293a3dfb4b41211f760779cab6ec6d753/rpp_data.csv",
        "4d87a2636181d8e31230422854cf0fabeaecd2f1b47a59627482c05a2b56d54d",
    ),
    "nieuwland": Dataset(
        "public_article_data.txt",
        "meta",
        "Trials of nine labs (Nieuwland et al. 2018, through Vasishth's reanalysis)",
        "vasishth/uncertainty/5d2301561dd82339406731a46a6760ba51a5a9c9/"
        "data/public_article_data.txt",
        "5f4fe137921a3505ba6fd523bcc7123f4c3575bbcd04175cb77c67bc30259d50",
    ),
    "wetzels": Dataset(
        "wetzels2011.txt",
        "audit",
        "855 t-tests (Wetzels et al. 2011, through Schönbrodt's p-checker)",
        "nicebread/p-checker/636cd92036dcaa5f6761dd23ba08ffe064d02eaf/demo-data/855_t_tests.txt",
        "3fff6febfe886687ba9ed244b65b0c7b9d88e5cc3ed95eda3caf7a9ea07db09e",
    ),
    "flora": Dataset(
        "flora.csv",
        "review",
        "FORRT's Library of Replication Attempts (CC BY 4.0), where `review` looks papers up",
        "forrtproject/flora-explorer/6f5777c2e89f4e385392a4ff5aa135def27768a5/data/flora.csv",
        "8caf5a595139b9bdd7a51ea4ecdfe2df36dfd05fec7b9a5aaf90c2db453c6604",
    ),
    "simulated-pairs": Dataset("simulated_pairs.csv", "fit", "Simulated originals and repeats"),
    "simulated-literature": Dataset(
        "simulated_literature.csv", "audit", "Simulated p-values of three journals"
    ),
    "simulated-labs": Dataset("simulated_labs.csv", "meta", "Simulated estimates of twelve labs"),
    "simulated-ab": Dataset("simulated_ab.csv", "ab", "A simulated archive of A/B tests"),
}


def locate(name: str) -> Path:
    """The data set's file: shipped, in the folder `REPLICAST_DATA`, or downloaded and cached."""
    dataset = DATASETS[name]
    if not dataset.remote:
        return Path(__file__).with_name("data") / dataset.file
    if folder := os.environ.get("REPLICAST_DATA"):
        return _from_folder(dataset, Path(folder))
    return _download(dataset)


def local_copy(name: str) -> Path | None:
    """Where the data set is, if no download is needed."""
    dataset = DATASETS[name]
    if dataset.remote and not os.environ.get("REPLICAST_DATA"):
        cached = _cache() / dataset.file
        return cached if cached.is_file() else None
    try:
        return locate(name)
    except InputError:
        return None


def _from_folder(dataset: Dataset, folder: Path) -> Path:
    import hashlib

    copies = sorted([*folder.glob(dataset.file), *folder.glob(f"*/{dataset.file}")])
    for path in copies:
        if hashlib.sha256(path.read_bytes()).hexdigest() == dataset.sha256:
            return path
    problem = f"{copies[0]} has another checksum" if copies else f"{folder} has no {dataset.file}"
    raise InputError(
        f"REPLICAST_DATA: {problem}. Put {DOWNLOAD_BASE}{dataset.remote} there, "
        "or unset the variable to download it."
    )


def _cache() -> Path:
    import pooch

    return Path(os.environ.get("REPLICAST_CACHE") or pooch.os_cache("replicast"))


def _download(dataset: Dataset) -> Path:
    import pooch

    url = os.environ.get("REPLICAST_DOWNLOAD_URL", DOWNLOAD_BASE).rstrip("/") + "/" + dataset.remote
    try:
        return Path(pooch.retrieve(url, f"sha256:{dataset.sha256}", dataset.file, _cache()))
    except (OSError, ValueError) as error:
        problem = "has another checksum" if "hash" in str(error) else "could not be downloaded"
        raise ReplicastError(
            f"{url} {problem}. Try again, or put it in a folder as {dataset.file} "
            "and name that folder in REPLICAST_DATA."
        ) from error


def resolve(source: Source) -> Source:
    """The file of a named data set, unless a file of that name exists."""
    if isinstance(source, str) and source in DATASETS and not Path(source).is_file():
        return locate(source)
    return source
