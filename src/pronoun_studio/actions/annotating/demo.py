"""The demo's documents for chains: invented texts, marked by simulated annotators."""

import tomllib
from collections.abc import Sequence

from pronoun_studio.actions.annotating.editing import edit_chains
from pronoun_studio.actions.annotating.texts import add_chain_texts
from pronoun_studio.domain.documents import Document
from pronoun_studio.runtime.resources import read_resource
from pronoun_studio.store.project import Project


def add_demo_chains(project: Project, annotators: Sequence[str]) -> None:
    """Add the demo's texts, and have each annotator mark one of a text's written readings."""
    with project.transaction():
        for entry in tomllib.loads(read_resource("chain-demo.toml"))["documents"]:
            sentences = (line.split() for line in entry["text"].splitlines())
            (text,) = add_chain_texts(project, Document.from_sentences(entry["title"], sentences))
            for name, reading in zip(annotators, entry.get("readings", ()), strict=False):
                editor = edit_chains(project, text.id, annotator=name)
                for first, *later in reading["chains"]:
                    editor.mark(first)
                    for place in later:
                        editor.link(place, first)
                for place in reading.get("non_referential", ()):
                    editor.mark_non_referential(place)
                editor.finish()
