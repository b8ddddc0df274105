from replicast.models.datasets import Catalogue
from replicast.show.summary import Summary, TextTable


def describe(result: Catalogue) -> Summary:
    rows = [
        [
            entry.name,
            entry.command,
            entry.about,
            "ready" if entry.path else "downloads on first use",
        ]
        for entry in result.entries
    ]
    return Summary(
        title="Named data sets",
        answer=["Use these names in place of a file, as in `replicast fit simulated-pairs`."],
        tables=[TextTable("", ["Name", "For", "What it is", "State"], rows)],
    )
