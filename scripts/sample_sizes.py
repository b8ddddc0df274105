"""Fits the network that finds a stated sample size, and writes its weights.

    pip install torch huggingface_hub safetensors
    python -m scripts.sample_sizes

It learns from the labelled public data and from sample_size_passages.tsv, which models wrote for
the fields that those data lack. Words start from the embeddings of all-MiniLM-L6-v2 (Sentence
Transformers, Apache 2.0), so that `gamblers` means much what `patients` does.
"""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from benchmarks.labelled_sizes import Labelled, labelled_sizes, totals_in
from replicast.documents.statistics.sample_sizes import WEIGHTS
from replicast.documents.statistics.sample_sizes.candidates import candidates_of
from replicast.documents.statistics.sample_sizes.evidence import NEIGHBOURS, Evidence, evidence_of
from replicast.documents.statistics.sample_sizes.network import POOLING, scores_of
from replicast.documents.statistics.sample_sizes.totals import MOST_GROUPS
from replicast.documents.statistics.sample_sizes.words import (
    LAST_LETTERS,
    Vocabulary,
    last_letters,
    words_of,
)
from replicast.documents.statistics.typography import plain, unwrapped

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
COMPONENTS, MEANING, HIDDEN, PAIR = 96, 16, 64, 16
EPOCHS, BATCH, RATE, DECAY = 12, 32, 5e-3, 0.2
DROPOUT, WORD_DROPOUT = 0.4, 0.3
REPEATS_OF_PAPERS = 3
"""Stretches of real papers are few, and the hardest."""
FEWEST_USES = 20
"""A rarer word has only the meaning that it was given."""


def examples():
    lines = Path(__file__).with_name("sample_size_passages.tsv").read_text("utf-8").splitlines()
    written = (line.split("\t") for line in lines)
    return [*labelled_sizes("fit"), *(Labelled("", text, totals_in(n)) for n, text in written)]


def vocabulary_of(found):
    """The keys, the commonest last; their pretrained components; and how often each is used."""
    embeddings = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    known = Path(hf_hub_download(PRETRAINED, "vocab.txt")).read_text("utf-8").split("\n")
    row_of = {word: row for row, word in enumerate(known)}
    spellings = Counter(found.text[a:b].lower() for a, b in zip(*found.words[:2], strict=True))
    plurals = [word for word in known if word.isascii() and word.isalpha() and word[-1] == "s"]
    seen = [word for word, uses in reversed(spellings.most_common()) if uses > 1 and word in row_of]
    words = plurals + [word for word in seen if word.isascii() and not word.isdigit()]
    rows = dict(zip(words_of(" ".join(words)).keys.tolist(), map(row_of.get, words), strict=True))
    uses = Counter(found.words.keys.tolist())
    keys = sorted(
        {*rows, *(key for key in uses if uses[key] >= FEWEST_USES)}, key=lambda k: (uses[k], k)
    )
    vectors = embeddings["embeddings.word_embeddings.weight"][list(rows.values())]
    leading = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, :COMPONENTS]
    given = dict(zip(rows, leading * len(leading) ** 0.5, strict=True))
    components = np.array([given.get(key, np.zeros(COMPONENTS)) for key in keys], np.float32)
    return np.array(keys, np.uint64), components, np.array([uses[key] for key in keys])


def right_readings(values, totals):
    """Each candidate, or chain of them, that gives a right total. () says that there is none."""
    if not totals:
        return [()]
    places = range(len(values))
    chains = {(at,) for at in places} | set(itertools.combinations(places, 2))
    for groups in totals:
        ways = itertools.product(*([at for at in places if values[at] == n] for n in groups))
        chains |= {tuple(sorted(way)) for way in itertools.islice(ways, 500)}
    return sorted(
        chain
        for chain in chains
        if len(chain) <= MOST_GROUPS and sum(values[at] for at in chain) in map(sum, totals)
        if all(0 < later - earlier <= NEIGHBOURS for earlier, later in itertools.pairwise(chain))
    )


def loss_of(scores, firsts, readings):
    """Minus the log of the chance of a right reading, among all candidates and all their chains."""
    count = len(scores.whole)
    behind = torch.arange(count)[:, None] - torch.arange(1, NEIGHBOURS + 1)
    links = scores.next_group[behind.clip(0), range(NEIGHBOURS)] - 1e4 * (behind < 0)
    ending, so_far = [scores.whole], scores.first_group
    for _ in range(MOST_GROUPS - 1):
        so_far = (so_far[behind.clip(0)] + links).logsumexp(1)
        ending.append(so_far + scores.last_group)
    passage = torch.tensor(np.repeat(range(len(readings)), np.diff(firsts)))
    nothing = torch.zeros(len(readings), dtype=torch.float64)
    every = 1 + nothing.index_add(0, passage, torch.stack(ending).double().exp().sum(0))
    terms = torch.cat([scores.whole, scores.first_group, scores.last_group])
    terms = torch.cat([terms, scores.next_group.ravel(), torch.zeros(1)])
    places, owners = [], []
    for owner, chains in enumerate(readings):
        for chain in chains:
            rows = [firsts[owner] + at for at in chain]
            if len(rows) > 1:
                steps = [
                    3 * count + NEIGHBOURS * a + b - a - 1 for a, b in itertools.pairwise(rows)
                ]
                rows = [count + rows[0], 2 * count + rows[-1], *steps]
            places.append(rows + [-1] * (MOST_GROUPS + 1 - len(rows)))
            owners.append(owner)
    odds = terms[torch.tensor(places)].sum(1).double().exp()
    return (every / nothing.index_add(0, torch.tensor(owners), odds)).log().mean()


def batch_of(evidence, spans):
    rows = np.concatenate([np.arange(*span) for span in spans])
    batch = Evidence(*(column[rows] for column in evidence))
    shift = (rows - np.arange(len(rows)))[:, None]
    neighbours = np.minimum(batch.neighbours - shift, len(rows) - 1)
    batch = batch._replace(neighbours=neighbours, previous=(batch.previous - shift).clip(-1))
    return Evidence(*map(torch.tensor, batch))


def fit(labelled, seed=0):
    torch.manual_seed(seed)
    found = candidates_of([plain(unwrapped(one.text).text) for one in labelled])
    keys, components, uses = vocabulary_of(found)
    evidence = evidence_of(found, Vocabulary(keys))
    values = np.where(evidence.is_barred, np.nan, found.values * found.groups).tolist()
    spans = itertools.pairwise(np.searchsorted(found.passage, range(len(labelled) + 1)))
    cases = [
        (span, readings)
        for span, one in zip(spans, labelled, strict=True)
        if span[1] > span[0] and (readings := right_readings(values[slice(*span)], one.totals))
        for _ in range(REPEATS_OF_PAPERS if one.paper and not one.is_abstract else 1)
    ]
    shapes = {
        "of_letter": (LAST_LETTERS, MEANING),
        "of_word": (int((uses >= FEWEST_USES).sum()), MEANING),
        "of_components": (COMPONENTS, MEANING),
        "context": (len(POOLING) * MEANING, HIDDEN),
        "own": (evidence.own.shape[1], HIDDEN),
        "bias": (HIDDEN,),
        "earlier": (HIDDEN, PAIR),
        "later": (HIDDEN, PAIR),
        "pairs": (evidence.pairs.shape[2], PAIR),
        "pair_bias": (PAIR,),
        "link": (PAIR,),
        "alone": (HIDDEN, HIDDEN),
        "ahead": (PAIR, HIDDEN),
        "behind": (PAIR, HIDDEN),
        "roles": (HIDDEN, 4),
        "role_bias": (4,),
    }
    learned = {name: (0.05 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    learned["role_bias"].data -= 1.5
    letters = torch.tensor(np.r_[range(LAST_LETTERS), last_letters(keys)])
    given = torch.tensor(np.r_[np.zeros((LAST_LETTERS, COMPONENTS), np.float32), components])

    def weights_of(parameters, word_dropout=0.0):
        weights = dict(parameters)
        own = weights.pop("of_word")
        own = own * (torch.rand(len(own), 1) >= word_dropout) / (1 - word_dropout)
        meanings = weights.pop("of_letter")[letters] + given @ weights.pop("of_components") / 2
        meanings = meanings + torch.nn.functional.pad(own, (0, 0, len(given) - len(own), 0))
        return weights | {"meanings": meanings * (letters > 0)[:, None]}

    optimiser = torch.optim.AdamW(learned.values(), RATE, weight_decay=DECAY)
    average = {name: value.detach().clone() for name, value in learned.items()}
    batches = (b for _ in range(EPOCHS) for b in torch.randperm(len(cases)).split(BATCH))
    for step, batch in enumerate(batches):
        spans, readings = zip(*(cases[at] for at in batch), strict=True)
        weights = weights_of(learned, WORD_DROPOUT) | {"pooling": torch.tensor(POOLING)}
        scores = scores_of(batch_of(evidence, spans), weights, torch.nn.Dropout(DROPOUT))
        firsts = np.cumsum([0, *(end - first for first, end in spans)]).tolist()
        optimiser.zero_grad()
        loss_of(scores, firsts, readings).backward()
        torch.nn.utils.clip_grad_norm_(learned.values(), 2)
        optimiser.step()
        for name, value in learned.items():
            average[name].lerp_(value.detach(), max(0.0015, 3 / (step + 3)))
    return keys, {name: value.numpy() for name, value in weights_of(average).items()}


if __name__ == "__main__":
    keys, weights = fit(examples())
    np.savez(
        WEIGHTS, keys=keys, **{name: value.astype(np.float16) for name, value in weights.items()}
    )
