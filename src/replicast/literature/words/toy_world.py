"""The toy world of the publication filter in words."""

from replicast.literature.toy_world import PARTICIPANTS, ToyWorld
from replicast.literature.words.simulated_literature import real_effects
from replicast.render.phrases import counted, fixed, percent
from replicast.render.summary import Confidence, Summary, TextTable


def describe(result: ToyWorld) -> Summary:
    everything, published = (result.averages(published=only) for only in (False, True))
    studies = counted(everything.studies, "honest simulated study", "honest simulated studies")
    answer = [
        f"On average, {studies} found an effect of {fixed(everything.found)}, and the truth is "
        f"{fixed(everything.true)}.",
        f"The {published.studies:,} that were published found {fixed(published.found)}, where the "
        f"truth is {fixed(published.true)}."
        if published.studies
        else "None was published.",
    ]
    if published.found > 1.1 * published.true and published.studies < everything.studies:
        answer.append("Nobody cheated: the filter lets through the studies that were lucky.")
    rows = [
        (name, f"{group.studies:,}", fixed(group.found), fixed(group.true))
        for name, group in (("All", everything), ("Published", published))
    ]
    rule = (
        f"A study was published if it was significant in the expected direction (d above "
        f"{fixed(result.threshold)}), and otherwise with a chance of "
        f"{percent(result.world.publication)}."
    )
    return Summary(
        title="How a publication filter inflates effects",
        answer=answer,
        tables=[TextTable("Average effect (Cohen's d)", ("", "Studies", "Found", "True"), rows)],
        notes=[rule],
        confidence=Confidence("high", "The world is simulated, so its truth is known."),
        diagnostics=["These numbers illustrate the filter, and describe no real field."],
        methods=(
            f"We simulated {counted(everything.studies, 'study', 'studies')} of {PARTICIPANTS} "
            f"participants, of which {percent(result.world.null_share)} had no effect. "
            f"{real_effects(result.world)} {rule}"
        ),
    )
