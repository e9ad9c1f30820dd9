"""The precision and recall of the neopronoun finders on real text.

python benchmarks/finders.py FOLDER_OF_REDDIT_FILES [--gicoref FILE] [--errors]

finders.tsv has the model-labelled verdicts, by file, id and offsets. docs/finders.md says how they
were gathered. To measure another commit, put its `src` on PYTHONPATH.
"""

import argparse
import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.domain.records import Post
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.streams import Stream
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.tasks import all_finders

Place = tuple[str, str, int, int]
"""A file's name, the id of a text in it, and two offsets."""
Texts = Mapping[tuple[str, str], str]

DEFAULT = ("reflexives", "known")
DECLARATION = "I use ey/em."
COMMENTS_IN_A_CELL = 300


def reddit_texts(folder: Path) -> Iterator[tuple[tuple[str, str], str]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.name.startswith("LICENSE"):
            with Stream(path, None, tolerant=True) as stream:
                for post in filter(None, read_posts(stream, actions.Columns())):
                    yield (path.name, post.source_id), post.text


def finds(texts: Texts, finders: tuple[str, ...]) -> set[Place]:
    searcher = actions.Query(finders).searcher(Lexicon())
    return {
        (*key, *match.span)
        for key, text in texts.items()
        for match in searcher.find(Post.create("", text))
    }


def verdicts(texts: Texts) -> dict[Place, str]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        return {
            (row["file"], row["id"], int(row["start"]), int(row["end"])): row["verdict"]
            for row in csv.DictReader(file, delimiter="\t")
            if (row["file"], row["id"]) in texts
        }


def score(title: str, texts: Texts, found: set[Place], right: Sequence[str], errors: bool) -> None:
    """A match is right if its span is exactly that of one of the `right` verdicts."""
    judged = verdicts(texts)
    gold = {place for place, verdict in judged.items() if verdict in right}
    hits = len(found & gold)
    print(f"{title}: precision {hits}/{len(found)}, recall {hits}/{len(gold)}")
    show("has no verdict", texts, found - judged.keys())
    if errors:
        show("wrong", texts, found - gold)
        show("missed", texts, gold - found)


def report(name: str, texts: Texts, errors: bool) -> None:
    found = finds(texts, DEFAULT)
    score(name, texts, found, ["neo", "themself"], errors)
    if "declarations" in all_finders():
        further = finds(texts, (*DEFAULT, "declarations")) - found
        score(f"{name}, standard declarations", texts, further, ["standard"], errors)


def show(title: str, texts: Texts, places: Iterable[Place]) -> None:
    for file, key, start, end in sorted(places):
        text = texts[file, key]
        line = f"{text[max(start - 40, 0) : start]}[{text[start:end]}]{text[end : end + 40]}"
        print(f"  {title}: {file} {key} {start} {end} {' '.join(line.split())}")


def in_threads(texts: Texts) -> None:
    """Real posts, joined as in a thread's cell, with one invented declaration among them."""
    posts, cells, planted = list(texts.values()), {}, {}
    for start in range(0, len(posts), COMMENTS_IN_A_CELL):
        comments, key = posts[start : start + COMMENTS_IN_A_CELL], ("", str(start))
        cells[key] = "\n\n".join(comments)
        comments.insert(len(comments) // 2, DECLARATION)
        planted[key] = "\n\n".join(comments)
    extra = len(finds(planted, DEFAULT)) - len(finds(cells, DEFAULT)) - len(cells)
    print(f"{len(cells)} cells with one “{DECLARATION}” each: it causes {extra} other matches")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reddit", type=Path)
    parser.add_argument("--gicoref", type=Path)
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    texts = dict(reddit_texts(options.reddit))
    print(f"{len(texts):,} posts, {sum(len(text.split()) for text in texts.values()):,} words")
    report("Reddit", texts, options.errors)
    in_threads(texts)
    if path := options.gicoref:
        texts = {("gicoref", document.key): document.text for document in actions.read_chains(path)}
        report("GICoref", texts, options.errors)


if __name__ == "__main__":
    main()
