import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pronoun_studio import actions
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.domain.documents import in_order
from pronoun_studio.store.independence import counted_labels

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")

PROGRAM = [sys.executable, "-m", "pronoun_studio"]


def run(*arguments, code=0, **options):
    """Run the real command in a child process, and check how it ends."""
    result = subprocess.run(
        [*PROGRAM, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        **options,
    )
    assert result.returncode == code, result.stderr
    assert "Traceback" not in result.stderr
    assert "went wrong inside" not in result.stderr
    return result


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_posts(path, *posts):
    records = (
        {"id": f"p{number}", "subreddit": "example"}
        | (post if isinstance(post, dict) else {"body": post})
        for number, post in enumerate(posts)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def mine_posts(project, *posts, **query):
    """Mine the posts, and return the ids of all the project's matches."""
    actions.mine(
        project, write_posts(project.path.with_suffix(".jsonl"), *posts), actions.Query(**query)
    )
    return actions.match_ids(project)


def tokens(project):
    return [match.token for match in actions.list_matches(project)]


def label_of(project, match_id, annotator):
    label = actions.get_work(project, actions.get_match(project, match_id), annotator).label
    return label and str(label)


def marked(key, text):
    """A document from "[1 Sam ] left . / [1 Xe ] ran ." Slashes end sentences."""
    sentences, chains, opened, count = [[]], {}, [], 0
    for word in text.split():
        if word == "/":
            sentences.append([])
        elif word[0] == "[":
            opened.append((word[1:], count))
        elif word == "]":
            name, first = opened.pop()
            chains.setdefault(name, []).append(actions.Phrase(first, count - 1))
        else:
            sentences[-1].append(word)
            count += 1
    return actions.Document.from_sentences(key, sentences, in_order(chains.values()))


def write_documents(path, *documents):
    path.write_text("".join(json.dumps(document.as_dict()) + "\n" for document in documents))
    return path


def chain_texts(document):
    return [list(map(document.text_of, chain)) for chain in document.chains]


def queues_of(project, task="neopronoun"):
    return [actions.get_queue(project, task, one.name) for one in actions.list_annotators(project)]


def install_plugin(folder, monkeypatch, group, source):
    """Install, for child processes, a package whose module has the source and defines `ROW`."""
    name = f"plugin_{group}"
    (folder / f"{name}.py").write_text(source, encoding="utf-8")
    (info := folder / f"{name}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[pronoun_studio.{group}]\nrow = {name}:ROW\n")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


def independent_labels(project, task):
    """The labels that pooled agreement is measured on, by match and annotator."""
    read, labels = label_reader(actions.get_scheme(project, task)), {}
    for group in counted_labels(project.database, task):
        if None in group.counts_in and (label := read(group.value)):
            for match_id in json.loads(group.stamps):
                own = labels.setdefault(match_id, {})
                assert group.owner not in own
                own[group.owner] = label.label
    return labels
