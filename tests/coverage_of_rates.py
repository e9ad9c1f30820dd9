"""How often the 95% interval of a rate holds the true rate. Run it for the docs' table."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pronoun_studio.metrics import rates
from pronoun_studio.metrics.proportions import Share, wilson

GROUPS = 10
POSTS, MEAN_WORDS = 20_000, np.exp(3 + 1.1**2 / 2)


class Find(NamedTuple):
    type: str
    thread: int
    weight: float
    is_use: bool


class World(NamedTuple):
    """A corpus in ten groups. Each thread has one type, and its matches have one label."""

    threads: float = 20
    """With a match, in each group, on average."""
    sizes: tuple = ((1,), (1,))
    """How many matches a thread can have, and the chance of each."""
    one_post_in: int = 1
    one_match_in: int = 1
    cap: int = 0
    """If set, so many matches of each type are labelled, and the rate is corrected."""


SMALL = (np.arange(1, 41), 0.3 * 0.7 ** np.arange(40) / (1 - 0.7**40))
BURSTS = ((1, 3, 80), (0.8, 0.18, 0.02))
WORLDS = {
    "One match a thread, 3 a group": World(3),
    "One match a thread, 200 a group": World(200),
    "3.3 matches a thread, 5 threads": World(5, SMALL),
    "3.3 matches a thread, 100 threads": World(100, SMALL),
    "1 thread in 50 has 80 matches, 20 threads": World(20, BURSTS),
    "1 thread in 50 has 80 matches, 2 threads": World(2, BURSTS),
    "Words from 1 post in 216": World(200, one_post_in=216),
    "Words from 1 post in 2,000": World(200, one_post_in=2000),
    "1 match in 20 kept": World(100, SMALL, one_match_in=20),
    "Corrected, 100 labels a type": World(200, cap=100),
    "All at once": World(300, SMALL, one_post_in=216, one_match_in=5, cap=100),
}
TYPES, TYPE_CHANCES = ("common", "rare"), (0.85, 0.15)


def use_share(type, group):
    return 0.1 + 0.04 * group if type == "common" else 0.9


def draw_finds(world, group, rng):
    count = rng.poisson(world.threads)
    sizes = rng.choice(world.sizes[0], count, p=world.sizes[1])
    kept = rng.binomial(sizes, 1 / world.one_match_in)
    for thread, type in enumerate(rng.choice(TYPES, count, p=TYPE_CHANCES)):
        is_use = not world.cap or rng.random() < use_share(type, group)
        yield from [Find(type, (group, thread), world.one_match_in, is_use)] * kept[thread]


def draw_words(world, rng):
    if (weight := world.one_post_in) == 1:
        return rates.WordsRead("", POSTS * MEAN_WORDS, 0, 0, POSTS)
    words = rng.lognormal(3, 1.1, rng.binomial(POSTS, 1 / weight))
    variance = (words**2).sum() * weight * (weight - 1)
    return rates.WordsRead(
        "", words.sum() * weight, variance, words.sum() * (weight - 1), len(words)
    )


def trial(world, rng):
    """For each group with a rate: whether its interval holds the truth, and a plain one too."""
    finds = [find for group in range(GROUPS) for find in draw_finds(world, group, rng)]
    labelled = set() if world.cap else set(range(len(finds)))
    for type in TYPES if world.cap else ():
        of_type = [at for at, find in enumerate(finds) if find.type == type]
        labelled.update(rng.permutation(of_type)[: world.cap])
    usual, overall = rates.usual_thread(finds), defaultdict(Share)
    for at in labelled:
        overall[finds[at].type] += Share(finds[at].is_use, 1)
    read = {group: draw_words(world, rng) for group in range(GROUPS)}
    for group, words in rates.count_words(read).items():
        sure, doubtful, own = [], [], defaultdict(Share)
        for at, find in enumerate(finds):
            if find.thread[0] == group and at in labelled:
                own[find.type] += Share(find.is_use, 1)
                sure += [find] * int(find.is_use)
            elif find.thread[0] == group:
                doubtful.append(find)
        count = rates.count_matches(sure, doubtful, usual, own, overall)
        _, low, high = rates.per_million(count, words)
        share = np.dot([use_share(type, group) for type in TYPES], TYPE_CHANCES) if world.cap else 1
        truth = world.threads * np.dot(*world.sizes) * share / (POSTS * MEAN_WORDS)
        plain = wilson(count.value, words.value)
        yield low <= 1e6 * truth <= high, plain[0] <= truth <= plain[1]


def coverage(world, trials, seed=1):
    rng = np.random.default_rng(seed)
    return np.mean([held for _ in range(trials) for held in trial(world, rng)], axis=0)


if __name__ == "__main__":
    for name, world in WORLDS.items():
        ours, plain = coverage(world, 400)
        print(f"| {name} | {ours:.1%} | {plain:.1%} |")
