"""How often agreement's 95% intervals hold the truth, in simulated studies.

    python benchmarks/intervals.py [coverage] [suggestions] [--runs N]

Each thread has its own mix of three labels and its own rate of errors, so its items are alike.
Two simulated annotators label the shared items, and one labels as many again in the same threads.
"""

import argparse
from collections import Counter, defaultdict

import numpy as np

from pronoun_studio.domain.labels import Rating
from pronoun_studio.metrics import coefficients
from pronoun_studio.metrics.reliability import measure
from pronoun_studio.metrics.suggestion_effect import Trial, measure_effect

LABELS = "abc"
DESIGNS = {
    "10 threads hold half of 300 items": [15] * 10 + [1] * 150,
    "10 threads hold half of 80 items": [4] * 10 + [1] * 40,
    "3 threads hold half of 300 items": [50] * 3 + [1] * 150,
    "40 threads of 5 items": [5] * 40,
    "10 threads of 20 items": [20] * 10,
    "5 threads of 20 items": [20] * 5,
    "3 threads of 20 items": [20] * 3,
    "60 threads of 1 item": [1] * 60,
}
chance = np.random.default_rng(0)


def by_thread(mean, sizes):
    """A rate for each item, which its thread shares."""
    return np.repeat(chance.beta(3 * mean, 3 * (1 - mean), len(sizes)), sizes)


def study(sizes, errors):
    """Ratings, each item's thread, and the labels as (annotators, shared items)."""
    threads = np.repeat(range(len(sizes)), sizes)
    mixes = chance.dirichlet([1.8, 0.9, 0.3], len(sizes)).cumsum(axis=1)[threads]
    slips = by_thread(errors, sizes)

    def labelled(count):
        truth = (chance.random(len(threads))[:, None] > mixes[:, :2]).sum(axis=1)
        shape = count, len(threads)
        return np.where(chance.random(shape) < slips, chance.integers(3, size=shape), truth)

    shared, (single,) = labelled(2), labelled(1)
    ratings = [
        Rating(str(item), name, LABELS[label])
        for name, own in zip("AB", shared, strict=True)
        for item, label in enumerate(own)
    ]
    ratings += [Rating(f"own {item}", "A", LABELS[label]) for item, label in enumerate(single)]
    return ratings, {str(item): f"t{thread}" for item, thread in enumerate(threads)}, shared


def figures(report):
    return {
        "α": report.krippendorff_alpha,
        "κ": report.pairs[0].cohen_kappa,
        "AC1": report.gwet_ac1,
        "raw": report.raw_agreement,
        "α of the rarest label": report.by_label[2].alpha,
    }


def percentile_by_threads(sizes, shared):
    """The plain bootstrap of threads, for α."""
    alpha = coefficients.krippendorff_alpha(np.eye(3)[shared].sum(axis=0))
    sums = np.add.reduceat(alpha.terms, np.cumsum([0, *sizes[:-1]]))
    draws = chance.multinomial(len(sizes), np.full(len(sizes), 1 / len(sizes)), 1000)
    return tuple(np.nanpercentile(alpha(draws @ sums), [2.5, 97.5]))


def covered(intervals, truth):
    given = [interval for interval in intervals if interval]
    held = np.mean([low <= truth <= high for low, high in given])
    none = f", {len(intervals) - len(given)} without" if len(given) < len(intervals) else ""
    return f"{held:.1%} (width {np.median(np.diff(given)):.2f}{none})"


def coverage(runs):
    for errors in (0.2, 0.07):
        population = figures(measure(study([1] * 300_000, errors)[0]))
        truth = {name: estimate.value for name, estimate in population.items()}
        print(f"True α {truth['α']:.2f}")
        for design, sizes in DESIGNS.items():
            intervals = defaultdict(list)
            for _ in range(runs):
                ratings, threads, shared = study(sizes, errors)
                by_items = measure(ratings, LABELS).krippendorff_alpha.interval
                intervals["α", "bootstrap of items"].append(by_items)
                intervals["α", "bootstrap of threads"].append(percentile_by_threads(sizes, shared))
                for name, estimate in figures(measure(ratings, LABELS, threads)).items():
                    intervals[name, "jackknife"].append(estimate.interval)
            print(f"  {design}")
            for (name, method), own in intervals.items():
                print(f"    {name}, {method}: {covered(own, truth[name])}", flush=True)


def trials(follows):
    """A pilot that is all overlap, under a poor model, and a main round under a better one.

    An annotator who is shown the suggestion takes it with probability `follows`.
    """
    held = defaultdict(Counter)
    for name, sizes, right, overlap in (
        ("pilot", [1] * 60, 0.5, 1),
        ("main", [30] * 10 + [1] * 300, 0.7, 0.2),
    ):
        for thread, rate in zip(
            np.repeat(range(len(sizes)), sizes), by_thread(right, sizes), strict=True
        ):
            is_shared, is_right = chance.random() < overlap, chance.random() < rate
            for annotator in "ABC" if is_shared else ["ABC"[chance.integers(3)]]:
                shown = not is_shared and chance.random() > 0.43
                same = is_right != (chance.random() < 0.1) or (shown and chance.random() < follows)
                held[name, thread][Trial((name, annotator), shown, bool(same))] += 1
    return [(own.items(), 1) for own in held.values()]


def suggestions(runs):
    differs = 0.3 * 0.9 + 0.7 * 0.1
    for truth in (0, 0.1):
        studies = [trials(truth / differs) for _ in range(runs)]
        effects = [measure_effect(own).difference for own in studies]
        unmatched = [
            measure_effect(
                ([(trial._replace(stratum=0), n) for trial, n in held], 1) for held, _ in own
            ).difference.value
            for own in studies
        ]
        print(
            f"Planted {truth:+.3f}: mean {np.mean([effect.value for effect in effects]):+.3f}, "
            f"covered {covered([effect.interval for effect in effects], truth)}; "
            f"with rounds and annotators pooled, mean {np.mean(unmatched):+.3f}"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (coverage, suggestions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options.runs)
