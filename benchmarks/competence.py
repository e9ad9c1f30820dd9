"""Which model finds a careless annotator, how often one is flagged, and how long it takes.

    python benchmarks/competence.py models|flags|checks|speed|reference [--teams 200] [--seed 0]

All annotators are simulated. A careful one errs on 7% of the items: on 21% of a fifth that are
hard for everyone, and on 3.5% of the rest. So their errors are not independent, as the models
assume. The first annotator of a team is the careless one, if it has one. `flags` simulates
half as many teams for each kind of carelessness as it does with none. `reference` needs crowd-kit.
"""

import argparse
import time
from collections import Counter
from itertools import product

import numpy as np
from scipy.special import digamma

from pronoun_studio.metrics import competence

SHARES = {"even": (0.4, 0.35, 0.25), "skewed": (0.85, 0.15), "skewed, 4": (0.85, 0.08, 0.05, 0.02)}
KINDS = ("random", "commonest", "slips")
DESIGNS = {  # annotators, items, and who labels item i
    "3 annotators, 40 items": (3, 40, lambda i: range(3)),
    "3 annotators, 200 items": (3, 200, lambda i: range(3)),
    "3 annotators, 200 items, in pairs": (3, 200, lambda i: (i % 3, (i + 1) % 3)),
}
OTHER_DESIGNS = {
    "10 annotators, 500 items, in pairs": (10, 500, lambda i: (i % 10, (i + 1 + i // 10 % 9) % 10)),
    "4 annotators, 200 items, one has 10": (4, 200, lambda i: range(i >= 10, 4)),
    "4 annotators, 300 items, each with one lead": (4, 300, lambda i: (i % 3, 3)),
    "2 annotators, 200 items": (2, 200, lambda i: range(2)),
}


def answers(random, shares, kind, annotators, items):
    """The true labels, and everyone's answers [item, annotator]."""
    size, shape = len(shares), (items, annotators)
    truth = random.choice(size, (items, 1), p=shares)
    errs = random.random(shape) < np.where(random.random((items, 1)) < 0.2, 0.21, 0.035)
    given = np.where(errs, (truth + random.integers(1, size, shape)) % size, truth)
    guessed = random.random(items) < {"random": 1, "slips": 0.3}.get(kind, 0)
    given[:, 0] = 0 if kind == "commonest" else given[:, 0]
    given[guessed, 0] = random.integers(size, size=guessed.sum())
    return truth[:, 0], given


def team(random, shares, kind, design):
    """The patterns of one simulated team."""
    annotators, items, raters = design
    given = answers(random, shares, kind, annotators, items)[1].tolist()
    rows = (tuple((f"{who:02}", row[who]) for who in raters(i)) for i, row in enumerate(given))
    return Counter(rows).items()


def mace(votes):
    """MACE (Hovy et al. 2013) by variational Bayes, with the priors that crowd-kit gives it."""
    size, given = votes.size, votes.given.toarray()
    knows = np.full((len(votes.names), 1), 0.5)
    guesses = np.full((len(votes.names), size), 0.5 / size)
    for _ in range(50):
        confusion = knows[..., None] * np.eye(size) + guesses[..., None]
        truth = np.exp(given @ np.log(confusion).reshape(-1, size))
        truth *= (votes.weights / truth.sum(axis=1))[:, None]
        counts = (given.T @ truth).reshape(-1, size, size)
        knew = counts.diagonal(axis1=1, axis2=2) * knows / (knows + guesses)
        guessed = counts.sum(axis=2) - knew
        either = digamma_shares(np.stack([knew.sum(axis=1), guessed.sum(axis=1)], axis=1) + 0.5)
        knows, guesses = either[:, :1], either[:, 1:] * digamma_shares(guessed + 10)
    return knows[:, 0]


def digamma_shares(counts):
    return np.exp(digamma(counts) - digamma(counts.sum(axis=1, keepdims=True)))


def accuracy(votes):
    """Dawid-Skene as it is mostly used: no smoothing, and the expected share of right labels."""
    counts = competence.fit(votes, smoothing=0)
    return counts.trace(axis1=1, axis2=2) / counts.sum(axis=(1, 2))


def compare_models(random, teams):
    models = {
        "MACE": mace,
        "plain Dawid-Skene": accuracy,
        "shipped": lambda votes: competence.kappa(competence.fit(votes)),
    }
    print("How often the careless one comes last, as", " / ".join(KINDS))
    for (title, design), (skew, shares) in product(DESIGNS.items(), SHARES.items()):
        last = Counter()
        for kind, _ in product(KINDS, range(teams)):
            votes = competence.Votes(team(random, shares, kind, design))
            for name, model in models.items():
                values = model(votes)
                last[name, kind] += values[0] < values[1:].min()
        cells = (
            f"{name} " + " / ".join(f"{last[name, kind] / teams:.0%}" for kind in KINDS)
            for name in models
        )
        print(title, skew, *cells, sep=" | ", flush=True)


def true_kappas(random, shares, kind):
    """Of the first annotator and of a careful one, against the true labels."""
    truth, given = answers(random, shares, kind, 2, 200_000)
    counts = np.zeros((2, len(shares), len(shares)))
    np.add.at(counts, (np.arange(2), given, truth[:, None]), 1)
    return competence.kappa(counts)


def count_flags(random, teams):
    print("Teams with a false alarm | careless flagged, as", " / ".join(KINDS))
    for (title, design), skew in product((DESIGNS | OTHER_DESIGNS).items(), ("even", "skewed")):
        found, wronged, covered = Counter(), Counter(), []
        for kind in ("none", *KINDS):
            own, careful = true_kappas(random, SHARES[skew], kind)
            for _ in range(runs := teams if kind == "none" else teams // 2):
                patterns = team(random, SHARES[skew], kind, design)
                first, *rest = competence.estimate(patterns).values()
                found[kind] += first.stands_out / runs
                innocent = [first, *rest] if kind == "none" else rest
                wronged[kind] += any(one.stands_out for one in innocent) / runs
                for one, true in ((first, own), (rest[0], careful)):
                    if one.interval:
                        covered.append(one.interval[0] <= true <= one.interval[1])
        flagged = " / ".join(f"{found[kind]:.0%}" for kind in KINDS)
        beside = sum(wronged[kind] for kind in KINDS) / len(KINDS)
        cells = (f"{wronged['none']:.1%}", flagged, f"a careful colleague {beside:.1%}")
        print(title, skew, *cells, f"coverage {np.mean(covered):.0%}", sep=" | ", flush=True)


def count_check_flags(random, teams):
    print("By checks alone: teams with a false alarm | careless flagged, as", " / ".join(KINDS))
    for annotators, checks in product((2, 3, 10), (10, 30)):
        found = Counter()
        for kind, _ in product(("none", *KINDS), range(teams)):
            truth, given = answers(random, SHARES["even"], kind, annotators, checks)
            missed = (given != truth[:, None]).sum(axis=0).tolist()
            flagged = competence.miss_too_many({who: (n, checks) for who, n in enumerate(missed)})
            found[kind] += (bool(flagged) if kind == "none" else 0 in flagged) / teams
        cells = (f"{found['none']:.1%}", " / ".join(f"{found[kind]:.0%}" for kind in KINDS))
        print(f"{annotators} annotators, {checks} checks", *cells, sep=" | ")


def time_large_team(random, teams):
    chosen = random.random((1_000_000, 50), np.float32).argpartition(3)[:, :3].tolist()
    design = (50, len(chosen), lambda i: sorted(chosen[i]))
    patterns = list(team(random, SHARES["skewed, 4"], "slips", design))
    start = time.process_time()
    flagged = [name for name, one in competence.estimate(patterns).items() if one.stands_out]
    seconds = time.process_time() - start
    print(f"1,000,000 items, 3 of 50 annotators each, {len(patterns):,} patterns: {seconds:.1f} s")
    print("Flagged:", *flagged)


def reference(ratings, smoothing):
    """Competence from crowd-kit's Dawid-Skene and scikit-learn's kappa."""
    import pandas as pd
    from crowdkit.aggregation import DawidSkene
    from sklearn.metrics import cohen_kappa_score

    table = pd.DataFrame(ratings, columns=["task", "worker", "label"])
    names, labels = sorted({*table.worker}), sorted({*table.label})
    prior = np.tile(np.eye(len(labels)) + 1 / len(labels), (len(names), 1))
    index = pd.MultiIndex.from_product([names, labels], names=["worker", "label"])
    prior = pd.DataFrame(prior, index, labels)

    class Smoothed(DawidSkene):
        """crowd-kit adds prior counts in its first step alone. This has it do so in each."""

        @staticmethod
        def _m_step(data, probas, *_):
            return DawidSkene._m_step(data, probas, prior, "addition")

    model = (Smoothed if smoothing else DawidSkene)(n_iter=300, tol=-np.inf).fit(table)
    chances = model.probas_.rename_axis(columns="true").stack().rename("chance").reset_index()
    return {
        name: max(cohen_kappa_score(own.label, own.true, sample_weight=own.chance), 0)
        for name, own in table.merge(chances).groupby("worker")
    }


def compare_reference(random, teams):
    for smoothing in (0, 1):
        largest = 0
        for design, shares in product(DESIGNS.values(), SHARES.values()):
            patterns = team(random, shares, "slips", design)
            items = (pattern for pattern, count in patterns for _ in range(count))
            ratings = [(i, *rating) for i, pattern in enumerate(items) for rating in pattern]
            own = competence.kappa(competence.fit(competence.Votes(patterns), smoothing))
            largest = max(largest, *abs(own - [*reference(ratings, smoothing).values()]))
        print(f"Smoothing {smoothing}: the largest difference from crowd-kit is {largest:.1e}")


if __name__ == "__main__":
    parts = {"models": compare_models, "flags": count_flags}
    parts |= {"checks": count_check_flags, "speed": time_large_team, "reference": compare_reference}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--teams", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    parts[options.part](np.random.default_rng(options.seed), options.teams)
