"""Averages a coreference head's weights over successive runs, and scores the mean.

    python benchmarks/averaging.py HEAD DEV_DOCUMENTS OUT_FOLDER RUN_FOLDER...

The mean is saved with the threshold for linking that does best on the documents.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

from pronoun_studio import actions
from pronoun_studio.metrics.coreference import score_corpus
from pronoun_studio.models.coref.network import CorefNetwork
from pronoun_studio.models.heads import load_head, save_head

MARGINS = (0.0, 0.3, 0.6)


def conll_f1(head, folder, documents):
    with actions.Models(actions.ModelOptions(heads=folder)) as models:
        analyses = models.analyse(documents, head)
    return score_corpus(
        ([chain for chain in one.document.chains if chain[1:]], one.resolutions[head].chains)
        for one in analyses
    ).conll_f1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("head")
    parser.add_argument("dev", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    options = parser.parse_args()
    name, documents = f"{options.head}.safetensors", actions.read_chains(options.dev)
    heads = [load_head(run / name, CorefNetwork) for run in options.runs]
    states, (network, note) = [one.state_dict() for one, _ in heads], heads[-1]
    network.load_state_dict({k: torch.stack([s[k] for s in states]).mean(0) for k in states[0]})

    options.out.mkdir(parents=True)
    scores = {}
    for margin in MARGINS:
        save_head(options.out / name, network, replace(note, margin=margin))
        scores[margin] = conll_f1(options.head, options.out, documents)
        print(f"Threshold {margin}: CoNLL F1 {100 * scores[margin]:.2f}")
    save_head(options.out / name, network, replace(note, margin=max(scores, key=scores.get)))


if __name__ == "__main__":
    main()
