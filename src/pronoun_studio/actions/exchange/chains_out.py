"""Exports gold chains, or one annotator's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from pronoun_studio.actions.exchange.job import Job
from pronoun_studio.domain.documents import Document, mask_document
from pronoun_studio.domain.masking import text_keys
from pronoun_studio.english.heads import head_of
from pronoun_studio.formats.chains import conll, conllu, jsonl
from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.store.project import Project
from pronoun_studio.workers.docbin import docbin_bytes

PEOPLE = Loss("chain", "Left out which person was attached to {}.")


def write_chains(job: Job) -> None:
    result, losses = job.result, job.result.losses
    result.noun, documents = "", chain_documents(job)
    match job.form.name:
        case "conll":
            job.write(result.path, conll.write(documents, losses))
        case "corefud":
            job.write(result.path, conllu.write(documents, losses, head_of))
        case "e2e":
            job.write(result.path, jsonl.write(documents, losses))
        case _:
            job.draft(result.path).write_bytes(docbin_bytes(list(documents)))
    if not job.annotator:
        statuses = [t.status for t in job.project.gold_chains.texts() if t.gold_owner is None]
        result.unlabelled = statuses.count("open")
        result.disputed = len(statuses) - result.unlabelled


def chain_documents(job: Job) -> Iterator[Document]:
    """Masked, and counted in the result as they pass."""
    return (shown for _, shown in originals_and_shown(job))


def originals_and_shown(job: Job) -> Iterator[tuple[Document, Document]]:
    store, keys = job.project.gold_chains, Counter[str]()
    held_back = withheld_texts(job.project, job.options.include_deleted)
    for text in store.texts():
        job.stop_if_cancelled()
        if not (document := store.get(text.id, job.annotator)):
            continue
        if text.id in held_back:
            job.result.deleted += 1
            continue
        if sheet := store.history.sheet(text.id, job.annotator or text.gold_owner or ""):
            attached = sum(bool(entity.person) for entity in sheet.marking.entities)
            job.result.losses.add(PEOPLE, text.key, attached)
        job.result.documents += 1
        shown = mask_document(document) if job.options.mask_names else document
        keys[shown.key] += 1  # masking can make two titles alike
        if keys[shown.key] > 1:
            shown = replace(shown, key=f"{shown.key} ({keys[shown.key]})")
        yield document, shown


def withheld_texts(project: Project, include_deleted: bool) -> set[str]:
    """The ids of the texts for chains that stay out, as a deleted post or a copy of one."""
    store, corpus = project.gold_chains, project.corpus
    if include_deleted or not (texts := store.texts()):
        return set()
    posts = {post.id: text_keys(post.text) for post in corpus.posts(deleted_only=True)}
    gone = set().union(*posts.values())
    return {
        text.id
        for text in texts
        if text.post_id in posts or (gone and gone & text_keys(store.document(text).text))
    }
