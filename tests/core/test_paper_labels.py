import pytest

from replicast.core.paper_labels import paper_of


@pytest.mark.parametrize(
    "label",
    [
        "Lee (2015) S1",
        "Lee (2015), S6b",
        "Lee (2015): Study 2",
        "Lee (2015) Exp. 3",
        "Lee (2015) - Experiment 10a",
        "Lee (2015) (Studies 1 and 2)",
        "Lee (2015, Study 1)",
        "Lee (2015)_E2",
    ],
)
def test_the_studies_of_a_paper_are_one_paper(label):
    assert paper_of(label) == "Lee (2015)"


@pytest.mark.parametrize(
    "label",
    [
        "S1",
        "Study 2",
        "Lee (2015a)",
        "Jones 2",
        "paper S12",
        "10.1186/1471-2105-10-S1",
        "",
        "Ellis 2",
    ],
)
def test_other_labels_stay_as_they_are(label):
    assert paper_of(label) == label
