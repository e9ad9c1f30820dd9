"""Round trips of whole corpora through each chain format, and how export and masking grow.

    python benchmarks/formats.py DATA/ontogum DATA/gum DATA/litbank DATA/gicoref DATA/winobias/conll
    python benchmarks/formats.py --growth [WORDS]

`--growth` times texts of WORDS words (10,000 by default) and of four times as many, in processor
seconds, best of two. Linear work takes about 4 times as long on the second, and quadratic 16.
Then it times the data card and the report for 50 simulated annotators.
"""

import random
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import udapi

from pronoun_studio import actions
from pronoun_studio.actions import import_files
from pronoun_studio.domain.documents import in_order
from pronoun_studio.domain.masking import mask
from pronoun_studio.formats.registry import writable

RUNS = (
    *("@", "@a.", "u/", "u/a_1 ", ".", "a.", " ", "a", "a dot ", "a'", "%25", "&amp;", "\\", "["),
    *("[a](u/a) ", "＠\u200b", "<a " + "href=" * 39 + "a" * 2000),
)
SHAPES = {
    "one name, repeated": lambda words: "u/name_1 thanked name_1 and so " * (words // 5),
    "different names": lambda words: " ".join(f"u/name_{n}" for n in range(words)),
    "links to one long name": lambda words: f"[a]: u/{'b' * 3 * words} {'[c][a] ' * (words // 2)}",
}


def content(documents):
    return {document.key: (document.sentences, in_order(document.chains)) for document in documents}


def udapi_chains(path):
    """Udapi's own reading, as chains of (first, last) counted through the whole file."""
    document = udapi.Document(str(path))
    place = {node: at for at, node in enumerate(document.nodes)}
    return sorted(
        sorted((place[mention.words[0]], place[mention.words[-1]]) for mention in entity.mentions)
        for entity in document.coref_entities
    )


def through_the_file(documents):
    chains, before = [], 0
    for document in documents:
        chains += [[(p.first + before, p.last + before) for p in c] for c in document.chains]
        before += len(document.words)
    return sorted(chains)


def show(warnings):
    for warning in warnings:
        print(f"    {warning}")


def round_trip(corpus, folder):
    original = actions.read_chains(corpus)
    expected, all_same = content(original), True
    mentions = sum(len(chain) for document in original for chain in document.chains)
    with actions.create_project(folder / "corpus.pronouns") as project:
        started = time.process_time()
        imported = import_files(project, corpus)
        seconds = time.process_time() - started
        print(f"{corpus}: {len(original):,} documents, {mentions:,} mentions, in {seconds:.1f} s")
        show(imported.warnings)
        for form in writable("chains"):
            started = time.process_time()
            exported = actions.export(project, folder / f"out{form.suffix}")
            seconds = time.process_time() - started
            back = actions.read_chains(exported.path)
            same = sum(expected.get(key) == value for key, value in content(back).items())
            all_same &= same == len(expected)
            print(f"  {form.name}: {same:,} the same, out in {seconds:.1f} s", flush=True)
            if form.name == "corefud":
                agrees = udapi_chains(exported.path) == through_the_file(back)
                all_same &= agrees
                print(f"    Udapi reads {'the same' if agrees else 'OTHER'} chains.")
            show(exported.warnings)
    return all_same


def timed(work, *arguments):
    """Each run starts with nothing masked yet."""
    return min(timeit.repeat(partial(work, *arguments), mask.cache_clear, time.process_time, 2, 1))


def with_names(words, every):
    """Sentences of ten words with a mention in each, and a u/ name in every so many."""
    sentences = [
        [f"u/name_{n}" if n % every == 0 else "Sam", "said", "that", "xe", *["very"] * 5, "."]
        for n in range(words // 10)
    ]
    chain = tuple(actions.Phrase(n * 10 + 3, n * 10 + 3) for n in range(len(sentences)))
    return actions.Document.from_sentences("long", sentences, [chain])


def growth(words, folder):
    def show_growth(name, small, large):
        print(f"{name}: {small:.2f} s, then {large:.2f} s: {large / small:.1f} times", flush=True)

    for title, every in (("one name", 10**9), ("a name in each sentence", 1)):
        seconds = {form.name: [] for form in writable("chains")}
        for size in (words, 4 * words):
            with actions.create_project(folder / f"{every}-{size}.pronouns") as project:
                actions.import_chains(project, [with_names(size, every)])
                for form in writable("chains"):
                    out = folder / f"{every}-{size}{form.suffix}"
                    seconds[form.name].append(timed(actions.export, project, out))
        for name, (small, large) in seconds.items():
            show_growth(f"{name}, {title}", small, large)
    for name, make in SHAPES.items():
        show_growth(f"masking {name}", *(timed(mask, make(size)) for size in (words, 4 * words)))
    for run in RUNS:
        texts = (f"jo@{run * (5 * size // len(run))} u/name_1 @" for size in (words, 4 * words))
        show_growth(f"masking a run of {run[:24]!r}", *(timed(mask, text) for text in texts))
    large_team(folder)


def large_team(folder, annotators=50, items=200):
    """Everyone labels every item, and some slip more often than others."""
    chance, table = random.Random(1), folder / "team.csv"
    rows = [
        f"{item} said bunself,bunself,Simulated {who},"
        + ("use" if (item % 3 > 0) != (chance.random() < who / 200) else "mention")
        for item in range(items)
        for who in range(annotators)
    ]
    table.write_text("\n".join(["text,token,annotator,label", *rows]))
    with actions.create_project(folder / "team.pronouns") as project:
        import_files(project, table)
        for name in ("gold.jsonl", "report.html"):
            seconds = timed(actions.export, project, folder / name)
            print(f"{name}, {annotators} annotators of {items} items: {seconds:.2f} s", flush=True)


def main():
    if sys.argv[1:2] == ["--growth"]:
        with tempfile.TemporaryDirectory() as folder:
            return growth(int(sys.argv[2]) if sys.argv[2:] else 10_000, Path(folder))
    all_same = True
    for corpus in sys.argv[1:] or sys.exit(__doc__):
        with tempfile.TemporaryDirectory() as folder:
            all_same &= round_trip(Path(corpus), Path(folder))
    sys.exit(not all_same)


if __name__ == "__main__":
    main()
