"""Short texts with their people marked, such as the model-written ones in resources/stories."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pronoun_studio.domain.documents import Document, Phrase, in_order
from pronoun_studio.domain.records import Span
from pronoun_studio.runtime.resources import read_resource

_MARK = re.compile(r"\[|\|(\w+)\]")


@dataclass(frozen=True, slots=True)
class Story:
    """A short text with the spans of its people's mentions, and what they have stated."""

    key: str
    text: str
    people: tuple[tuple[Span, ...], ...]
    """Each one's mentions."""
    others: tuple[tuple[Span, ...], ...] = ()
    """Groups and things."""
    kind: str = ""
    stated: tuple[str, ...] = ()

    def over(self, document: Document) -> Document:
        """Give the story's chains to its text in words. People's mentions get the type "person"."""
        starts, ends = zip(*document.spans, strict=True)

        def phrase(span: Span) -> Phrase:
            return Phrase(bisect_right(ends, span.start), bisect_left(starts, span.end) - 1)

        people, others = (
            [tuple(map(phrase, spans)) for spans in group] for group in (self.people, self.others)
        )
        types: Mapping[Phrase, str] = {mention: "person" for chain in people for mention in chain}
        return replace(document, chains=in_order(people + others), entity_types=types)


def shipped_stories(split: str) -> list[Story]:
    """The stories of "train", "dev" or "test". resources/stories/README.md has the notation."""
    lines = read_resource("stories", f"{split}.txt").splitlines()
    return [_story(f"{split} story {number}", line) for number, line in enumerate(lines, 1)]


def _story(key: str, line: str) -> Story:
    kind, stated, marked = ["", "", *line.split("\t")][-3:]
    text, opened, done = "", list[int](), 0
    entities: dict[str, list[Span]] = defaultdict(list)
    for mark in _MARK.finditer(marked):
        text, done = text + marked[done : mark.start()], mark.end()
        if mark[1]:
            entities[mark[1]].append(Span(opened.pop(), len(text)))
        else:
            opened.append(len(text))
    return Story(
        key,
        text + marked[done:],
        tuple(tuple(sorted(spans)) for name, spans in entities.items() if name.isdigit()),
        tuple(tuple(sorted(spans)) for name, spans in entities.items() if not name.isdigit()),
        kind,
        tuple(filter(None, stated.split("; "))),
    )
