"""The documents that a project's annotators mark chains in."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from pronoun_studio.actions.chains import read_documents
from pronoun_studio.actions.models import Models
from pronoun_studio.actions.projects import known_name
from pronoun_studio.actions.sets import known_sets
from pronoun_studio.coref.annotation import GOLD, ChainText
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.domain.text import storable
from pronoun_studio.english.pronoun_forms import FIRST_AND_SECOND_PERSON
from pronoun_studio.pronouns.sets import STEM_KINDS, form_key
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.model_options import MOST_CHARACTERS, MOST_WORDS
from pronoun_studio.runtime.progress import Cancelled, never
from pronoun_studio.runtime.wording import one_line
from pronoun_studio.store.project import Project
from pronoun_studio.workers.model_requests import in_words

_TITLE_LENGTH = 40


def list_chain_texts(project: Project) -> list[ChainText]:
    """List the project's documents by title, each with its status and its annotators' progress."""
    return project.gold_chains.texts()


def chain_text(project: Project, key: str) -> ChainText:
    """Look up a document by its title or id. Raises InputError if there is none."""
    if text := project.gold_chains.find(key):
        return text
    raise InputError(
        f"The project has no document “{one_line(key)[:60]}”. `chains list` lists them."
    )


def texts_in(path: Path, project: Project | None = None) -> list[Document]:
    """Read a file's documents, less blank ones. Pass any open `project`, in case it is the file."""
    documents = read_documents(path, project=project)
    if not (documents := [document for document in documents if document.text.strip()]):
        raise InputError(f"{path.name} holds no text.")
    return documents


def match_document(project: Project, match_id: str) -> Document:
    """The post that a match is in, as a document for `add_chain_texts`."""
    post = project.corpus.match(match_id).post
    return Document(_post_title(post.id), post.text)


def add_chain_texts(
    project: Project, documents: str | Document | Iterable[str | Document]
) -> list[ChainText]:
    """Add `documents` to annotate: one or several strings or Documents, without their chains.

    A text with no title is named by its first words, and a title that is taken gains a number.
    Adding a text again is harmless.
    """
    given = [documents] if isinstance(documents, str | Document) else documents
    split = ready_for_annotation(given)
    with project.transaction():
        posts = project.gold_chains.posts_with([document.text for document in split])
        ids = []
        for document in split:
            post = posts.get(document.text)
            title = document.key or (_post_title(post) if post else _first_words(document.text))
            ids.append(project.gold_chains.add(_titled(project, document, title), post))
        return [chain_text(project, document_id) for document_id in ids]


def ready_for_annotation(
    documents: Iterable[str | Document],
    *,
    models: Models | None = None,
    cancelled: Cancelled = never,
) -> list[Document]:
    """Check texts and split them into words. spaCy is loaded here, or else where `models` run."""
    given = [Document("", storable(d)) if isinstance(d, str) else d for d in documents]
    check_lengths(given)
    if any(document.sentences is None for document in given):
        split = partial(in_words, given)
        given = models.ask(split, cancelled=cancelled) if models else split()
        check_lengths(given)
    return given


def check_lengths(documents: Iterable[Document]) -> None:
    """Raise InputError for a document that is blank or too long to annotate."""
    for document in documents:
        name = f"“{one_line(document.key)[:60]}”" if document.key else "That text"
        if not document.text.strip():
            raise InputError(f"{name} has no words to annotate.")
        if len(document.text) > MOST_CHARACTERS or len(document.words) > MOST_WORDS:
            raise InputError(f"{name} has over {MOST_WORDS:,} words. Split it into parts.")


def remove_chain_text(project: Project, key: str) -> ChainText:
    """Take a document off every list. Adding the same text again brings its chains back."""
    text = chain_text(project, key)
    project.gold_chains.set_removed(text.id, True)
    return text


def reveal_chains(project: Project, key: str, *, viewer: str) -> None:
    """Record that the viewer sees others' chains. Their later edits stay out of agreement."""
    text, name = chain_text(project, key), known_name(project, viewer)
    has_others = GOLD in text.progress or set(text.finished_by) - {name}
    # Where nothing can be saved, no later edit can be either.
    if has_others and not project.read_only:
        project.gold_chains.history.reveal(text.id, name)


def pronoun_words(project: Project, document: Document) -> frozenset[Phrase]:
    """Find the words that look like a known pronoun, with no model that might sway the annotator.

    Forms that are also common words, such as "star", count once the set's reflexive appears.
    """
    keys = {word: form_key(word) for word in set(document.words)}
    present, forms = set(keys.values()), set(FIRST_AND_SECOND_PERSON)
    for known in known_sets(project):
        is_common = known.kind in STEM_KINDS or known.subjective in ("one", "per", "co", "e")
        if not is_common or known.kind == "emojiself" or known.key[-1] in present:
            forms.update(known.key)
    return frozenset(Phrase(at, at) for at, w in enumerate(document.words) if keys[w] in forms)


def _post_title(post_id: str) -> str:
    return f"Post {post_id[:8]}"


def _first_words(text: str) -> str:
    line = one_line(text[:200]).strip() or "Text"
    if len(line) <= _TITLE_LENGTH:
        return line
    return (line[:_TITLE_LENGTH].rpartition(" ")[0] or line[:_TITLE_LENGTH]) + "…"


def _titled(project: Project, document: Document, title: str) -> Document:
    store = project.gold_chains

    def is_free(key: str) -> bool:
        return not (old := store.find(key)) or store.document(old).words == document.words

    keys = (title if number == 1 else f"{title} ({number})" for number in count(1))
    return replace(document, key=next(filter(is_free, keys)))
