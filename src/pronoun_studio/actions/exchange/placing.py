"""Finds the match that an imported item means, or makes it."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from pronoun_studio.domain.identity import reads_as_deleted
from pronoun_studio.domain.masking import mask, mask_text
from pronoun_studio.domain.records import Match, Post, Span
from pronoun_studio.domain.text import normalise, storable
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.labels.items import LabelItem, is_own_id
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.project import Project

IMPORTED = "imported"
"""The finder of a match that came with another tool's labels."""
RESIZED = Loss("match", "Kept the project’s span for {} whose span differs in the file.")


class Placer:
    """Finds the project's match for each imported item, and collects the `new` ones."""

    def __init__(self, project: Project, losses: Losses) -> None:
        self._corpus, self._losses = project.corpus, losses
        self.new: dict[str, Match] = {}
        """Matches that the project lacks, by id."""
        self._by_place: dict[tuple[str, str, Span], Match] = {}

    def known(self, item: LabelItem) -> Match | None:
        """The match that the item names, unless the file shows that it means another."""
        match = self._by_id(item.id) if is_own_id(item.id) else None
        if match is None or item.span is None:
            return match
        hidden = mask(match.post.text)
        as_exported = (match.post.text, match.span), (hidden.text, hidden.span(match.span))
        if (item.post.text, item.span) in as_exported:
            return match
        if (span := _span_in(match.post, item.post.text, item.span)) is None:
            # A text that was cut down or tidied elsewhere still has the word.
            if item.token != match.token:
                raise InputError(
                    f"{item.where}: {item.id} is “{match.token[:40]}” in the project, but "
                    f"“{item.token[:40]}” here. Were the rows sorted without their ids?"
                )
            return match
        self._losses.add(RESIZED, item.where, span != match.span and span.overlaps(match.span))
        return match if span.overlaps(match.span) else None

    def place(self, item: LabelItem, task: str) -> Match:
        """The match at the span of an item that is not `known`. It is made if there is none."""
        if item.span is None:
            raise InputError(f"{item.where}: {_why_unplaced(item)}")
        post, span = self._post(item, item.span)
        if match := next((m for m in self._corpus.in_post(post.id, task) if m.span == span), None):
            return match
        match = Match.create(post, task, span, item.finder or IMPORTED)
        if item.post.id and is_own_id(item.id) and not self._by_id(item.id):
            match = replace(match, id=item.id)  # even where masking gave the post another id
        # A span is one match, however many ids the file has for it.
        match = self._by_place.setdefault((post.id, task, span), match)
        return self._by_id(match.id) or self.new.setdefault(match.id, match)

    def _by_id(self, match_id: str) -> Match | None:
        return self.new.get(match_id) or next(self._corpus.matches([match_id], doubles=True), None)

    def _post(self, item: LabelItem, span: Span) -> tuple[Post, Span]:
        given = item.post
        if item.excerpt_start is not None:  # `restored` has made it a post of its own
            return given, span
        # Text is normalised once. What has a post's id has been through that already.
        readings = [(storable(given.text), span)]
        readings += [] if given.id else [_normalised(item, span)]
        for text, place in readings:
            for post in self._posts.get(text, ()):
                is_same = post.source_id == given.source_id or not (given.source_id or given.id)
                if is_same and (own_span := _span_in(post, text, place)):
                    return post, own_span
        text, span = readings[-1]
        is_deleted = given.deleted or reads_as_deleted(text)
        post = Post.create(given.source_id, text, given.subreddit, given.created_utc, is_deleted)
        self._posts[text].append(post)
        return post, span

    @cached_property
    def _posts(self) -> defaultdict[str, list[Post]]:
        """By their text, both as it is kept and as an export masks it."""
        posts = defaultdict(list)
        for post in self._corpus.posts():
            for text in {post.text, mask_text(post.text)}:
                posts[text].append(post)
        return posts


def _why_unplaced(item: LabelItem) -> str:
    if item.post.text:
        return "which word of the text is meant? Give its “token”, or its “start” and “end”."
    unknown = f"the project has no match “{item.id[:40]}”"
    if item.post.id:
        return f"{unknown}, and the file has no text. Fill that in from a dump first (rehydrate)."
    return f"{unknown}. A new one needs “text”, with “token” or with “start” and “end”."


def _span_in(post: Post, text: str, span: Span) -> Span | None:
    """Where a span of the text lies in the post, if the text is the post's, masked or not."""
    if text == post.text:
        return span
    hidden = mask(post.text)
    return hidden.original_span(span) if text == hidden.text else None


def _normalised(item: LabelItem, span: Span) -> tuple[str, Span]:
    text, token = normalise(item.post.text), normalise(item.token)
    start = len(normalise(item.post.text[: span.start]))
    if not token.strip() or not text.startswith(token, start):
        raise InputError(f"{item.where}: the span “{item.token[:40]}” cuts an HTML entity in two.")
    return text, Span(start, start + len(token))
