"""Whether coreference gains from unlinking each “it” that the detector calls non-referential.

python benchmarks/pruning.py DOCUMENTS
"""

import argparse
from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.metrics.coreference import score_corpus

MODELS = ("surface", "delex")
THRESHOLDS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5)
"""The first unlinks nothing."""


def pruned(found: actions.Analysis, model: str, threshold: float) -> list[tuple[Phrase, ...]]:
    dropped = {Phrase(it.word, it.word) for it in found.its if it.non_referential > threshold}
    chains = found.resolutions[model].chains
    kept = (tuple(one for one in chain if one not in dropped) for chain in chains)
    return [chain for chain in kept if len(chain) > 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="with gold chains")
    documents = actions.read_chains(parser.parse_args().documents)
    with actions.Models() as models:
        analyses = models.analyse([one.bare() for one in documents], MODELS)
    for model in MODELS:
        for threshold in THRESHOLDS:
            pairs = zip(documents, analyses, strict=True)
            scores = score_corpus([(d.chains, pruned(a, model, threshold)) for d, a in pairs])
            print(f"{model}, above {threshold}: CoNLL F1 {100 * scores.conll_f1:.2f}")


if __name__ == "__main__":
    main()
