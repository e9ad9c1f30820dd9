"""Imports whole corpora, exports them in each chain format, and compares what comes back.

python benchmarks/formats.py DATA/ontogum DATA/gum DATA/litbank DATA/gicoref DATA/winobias/conll
"""

import sys
import tempfile
import time
from pathlib import Path

import udapi

from pronoun_studio import actions
from pronoun_studio.actions import import_files
from pronoun_studio.domain.documents import in_order
from pronoun_studio.formats.registry import writable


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


def main():
    all_same = True
    for corpus in sys.argv[1:] or sys.exit(__doc__):
        with tempfile.TemporaryDirectory() as folder:
            all_same &= round_trip(Path(corpus), Path(folder))
    sys.exit(not all_same)


if __name__ == "__main__":
    main()
