"""Puts an imported excerpt back into its post, so that its label finds the very same words."""

from dataclasses import replace

from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.masking import mask_text
from pronoun_studio.domain.records import THREAD_ROW, Match, Post, Span
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.labels.items import LabelItem, is_own_id
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.project import Project

NO_POST = Loss(
    "record",
    "Took the excerpt in {} as a text of its own, since the project lacks the post. To label whole "
    "posts, mine their dump before you import.",
)
REMOVED = Loss("excerpt", "Left out {} of posts that were removed at their authors’ request.")


def restored(project: Project, item: LabelItem, losses: Losses) -> LabelItem:
    """The item in its whole post. One that stays an excerpt has a post of its own, to be added."""
    if item.excerpt_start is None or item.span is None:
        return item
    corpus, whole = project.corpus, replace(item, excerpt_start=None)
    named = next(corpus.matches([item.id], doubles=True), None) if is_own_id(item.id) else None
    others = (m for task in project.setup.tasks() for m in corpus.in_post(item.post.id, task))
    if not (match := named or next(others, None)):
        return _on_its_own(project, item, losses)
    if place := _place(item, match):
        text, at = place
        span = Span(item.span.start + at, item.span.end + at)
        post = replace(item.post, text=text, source_id=match.post.source_id)
        return replace(whole, post=post, span=span)
    if not named:
        raise InputError(f"{item.where}: this excerpt is not in its post. Was the text edited?")
    return whole  # it is known by its id, and its word is checked


def _place(item: LabelItem, match: Match) -> tuple[str, int] | None:
    """The post's text, masked or not, and where the excerpt starts in it."""
    excerpt, at, plain = item.post.text, item.excerpt_start or 0, match.post.text
    is_unmasked = item.id == match.id and match.span.start == at + item.bounds.start
    texts = (plain, mask_text(plain)) if is_unmasked else (mask_text(plain), plain)
    exact = ((text, at) for text in texts if text.startswith(excerpt, at))
    only = ((t, t.find(excerpt)) for t in texts if 0 <= t.find(excerpt) == t.rfind(excerpt))
    return next(exact, None) or next(only, None)


def _on_its_own(project: Project, item: LabelItem, losses: Losses) -> LabelItem:
    """Under the post's ids it would pass for an edit of the post, or of another excerpt of it."""
    post = item.post
    if project.markers.covers(post) or project.markers.has_any([item.id]):
        losses.add(REMOVED)
        return replace(item, span=None, given=())
    losses.add(NO_POST, item.where)
    own_id = content_id(post.id, item.excerpt_start, text := storable(post.text))
    deleted = post.deleted or project.tombstones.cover(post)
    own = Post(own_id, post.source_id, text, post.subreddit, post.created_utc, deleted, THREAD_ROW)
    return replace(item, post=replace(own, thread_id=post.id or None), id="")
