"""The documents with chains that an export writes, and the split of each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pronoun_studio.actions.exchange.job import ExportJob, withheld_texts
from pronoun_studio.coref.annotation import ChainText
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.identity import split_id
from pronoun_studio.domain.masking import mask_document, text_keys
from pronoun_studio.domain.records import Post
from pronoun_studio.formats.chains.offsets import without_text
from pronoun_studio.formats.conversion_warnings import Loss

NO_PEOPLE = Loss("chain", "Left out which person was attached to {}.")
NO_POST = Loss("document", "Left out {} that came from no post, as no dump could fill in the text.")
EMPTY_SPLIT = Loss("split", "Wrote no file for {} with no documents. Try another --seed.")


def write_chains(job: ExportJob) -> None:
    """Write the gold chains, or one annotator's: to one file, or to one for each split."""
    result, out, write = job.result, job.out, job.form.write
    assert write
    result.noun = ""
    if not job.annotator:
        statuses = [t.status for t in job.project.gold_chains.texts() if t.gold_owner is None]
        result.unlabelled = statuses.count("open")
        result.disputed = len(statuses) - result.unlabelled
    if not job.options.splits:
        write(with_unique_keys(document for _, document in _documents(job)), out)
        return
    documents = documents_by_split(job)
    for split, share in job.options.shares.items():
        result.by_split[split] = len(documents.get(split, ()))
        result.losses.add(EMPTY_SPLIT, split, bool(share and split not in documents))
        if split in documents:
            result.files.append(path := file_of_split(out.path, split))
            write(iter(documents[split]), replace(out, path=path))


def file_of_split(path: Path, split: str) -> Path:
    """The file that holds one split: chains.dev.conllu for chains.conllu."""
    return path.with_name(f"{path.stem}.{split}{path.suffix}")


def documents_by_split(job: ExportJob) -> dict[str, list[Document]]:
    """The documents as they are written. Without splits, all are in train."""
    pairs, documents = list(_documents(job)), dict[str, list[Document]]()
    for (split, _), shown in zip(pairs, with_unique_keys(d for _, d in pairs), strict=True):
        documents.setdefault(split, []).append(shown)
    return documents


def with_unique_keys(documents: Iterable[Document]) -> Iterator[Document]:
    """Number the titles that are alike, as masking can make them."""
    keys = Counter[str]()
    for document in documents:
        keys[key := document.key] += 1
        yield replace(document, key=f"{key} ({keys[key]})") if keys[key] > 1 else document


def _documents(job: ExportJob) -> Iterator[tuple[str, Document]]:
    store, options, result = job.project.gold_chains, job.options, job.result
    held_back, texts = withheld_texts(job.project, options.include_deleted), store.texts()
    posts = _posts_of(job, texts) if options.splits or options.ids_only else {}
    for text in texts:
        job.out.stop_if_cancelled()
        if not (document := store.get(text.id, job.annotator)):
            continue
        if text.id in held_back:
            result.deleted += 1
            continue
        post = posts.get(text.id)
        if not (shown := _shown(job, document, post)):
            result.losses.add(NO_POST, text.key)
            continue
        if annotation := store.history.annotation(text.id, job.annotator or text.gold_owner or ""):
            attached = sum(bool(entity.person) for entity in annotation.marking.entities)
            result.losses.add(NO_PEOPLE, text.key, attached)
        result.documents += 1
        job.chain_texts.append(text)
        source = (post.text, post.thread_id) if post else (document.text, None)
        yield job.splits.of(*source) if options.splits else "train", shown


def _shown(job: ExportJob, document: Document, post: Post | None) -> Document | None:
    if job.options.ids_only:
        if post and not split_id(post.source_id):
            post = replace(post, source_id=job.shown_text(post.source_id))
        return without_text(document, post) if post else None
    shown = mask_document(document) if job.options.mask_names else document
    if job.pseudonyms and (key := job.pseudonyms.in_text(shown.key)) != shown.key:
        return replace(shown, key=key, heading="", treebank=())  # ids are often made from it
    return shown


def _posts_of(job: ExportJob, texts: Sequence[ChainText]) -> dict[str, Post]:
    """By a text's id, the post that it came from, or of which it is a respaced or masked copy."""
    keys = {text.id: text_keys(job.project.gold_chains.document(text).text) for text in texts}
    wanted = {text.post_id for text in texts}.union(*keys.values())
    posts: dict[str | None, Post] = {}
    for post in job.project.corpus.posts() if texts else ():
        job.out.stop_if_cancelled()
        for key in {post.id, *text_keys(post.text)} & wanted:
            posts.setdefault(key, post)
    # Its own post comes last, and so has the last word.
    return {
        t.id: posts[key]
        for t in texts
        for key in (*sorted(keys[t.id], reverse=True), t.post_id)
        if key in posts
    }
