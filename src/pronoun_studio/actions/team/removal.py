"""Removing a post because its author asked."""

from dataclasses import dataclass, replace
from pathlib import Path

from pronoun_studio.actions.team.backups import backups_to_purge, finish_erasing
from pronoun_studio.domain.identity import is_reddit_id, post_in_link
from pronoun_studio.domain.records import Post
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.markers import markers_for, markers_for_id, signs_of
from pronoun_studio.store.project import Project
from pronoun_studio.store.removal import (
    count_covered_documents,
    covered_posts,
    erase,
    posts_named,
    quoting,
)


@dataclass(frozen=True)
class Removal:
    """What was erased, or in a dry run what would be."""

    posts: tuple[Post, ...]
    """The post, with any edited versions and copies of its text."""
    matches: int
    labels: int
    notes: int
    documents: int
    """Texts for chains that were made from it."""
    dry_run: bool
    backups: tuple[Path, ...] = ()
    """Those that may still hold the text, until `purge_backups`."""
    warnings: tuple[str, ...] = ()

    @property
    def contents(self) -> str:
        others = (
            (self.labels, "label"),
            (self.notes, "note"),
            (self.documents, "text for chains", "texts for chains"),
        )
        parts = [counted(self.matches, "match"), *(counted(*one) for one in others if one[0])]
        return f"{counted(len(self.posts), 'post')} with {', '.join(parts)}"

    @property
    def summary(self) -> str:
        if not (self.posts or self.documents):
            verb = "would keep" if self.dry_run else "keeps"
            return f"The project does not hold that post. A marker {verb} it out."
        if self.dry_run:
            return f"This would erase {self.contents}."
        return f"Erased {self.contents}. A marker keeps it from coming back."

    def as_dict(self) -> dict[str, object]:
        keys = ("matches", "labels", "notes", "documents", "dry_run", "warnings")
        return (
            {"posts": len(self.posts), "post_ids": [post.id for post in self.posts]}
            | {key: getattr(self, key) for key in keys}
            | {"backups": list(map(str, self.backups))}
        )


def remove_post(
    project: Project, name: str, *, even_if_absent: bool = False, dry_run: bool = False
) -> Removal:
    """Erase a post and all work on it, for good: there is no undo.

    `name` is its id, the id of one of its matches, or its Reddit id or link. With `even_if_absent`,
    a Reddit id that the project lacks is marked all the same, so that it is never mined.
    """
    with project.snapshot() if dry_run else project.transaction():
        post, subreddit = post_in_link(name) or (name.strip(), None)
        markers = _markers(project, post, subreddit, even_if_absent)
        removal = _survey(project, markers, dry_run)
        if dry_run:
            return removal
        erase([project], markers)
        places = quoting(project, removal.posts)
    warnings = [
        f"Words of the post are also quoted in {place}, and stay there." for place in places
    ]
    warnings += finish_erasing(project)
    return replace(removal, backups=tuple(backups_to_purge(project)), warnings=tuple(warnings))


def _markers(project: Project, name: str, subreddit: str | None, even_if_absent: bool) -> set[str]:
    shown = one_line(name)[:60] + (f"” in “r/{subreddit[:60]}" if subreddit else "")
    if posts := posts_named(project, name, subreddit):
        # Without a subreddit, a post's markers would cover its namesakes in all of them.
        posts = [replace(post, subreddit=post.subreddit or subreddit) for post in posts]
        markers = markers_for(posts[0])
        if any(markers.isdisjoint(signs_of(post)) for post in posts):
            raise InputError(
                f"{len(posts)} different posts have the id “{shown}”. Give the id of a match in "
                "the one that you mean: `matches --search WORDS` lists them."
            )
        return markers.union(*map(markers_for, posts))
    markers, held = markers_for_id(name, subreddit), project.markers.all()
    if name in held or not held.isdisjoint(signs_of(Post("", name, "", subreddit))):
        return set()  # removed before
    if even_if_absent and markers:
        return markers
    remedy = "Check the id, or add --even-if-absent to keep it out in future."
    raise InputError(
        f"The project has no post or match “{shown}”. "
        + (remedy if is_reddit_id(name) else "`matches --json` lists their ids.")
    )


def _survey(project: Project, markers: set[str], dry_run: bool) -> Removal:
    covered = list(covered_posts(project, markers))
    posts = tuple(post for post, _ in covered)
    match_ids = [match_id for _, ids in covered for match_id in ids]
    fields = [field for one in match_ids for field, _ in project.history.fields(one)]
    documents = count_covered_documents(project, markers | {post.id for post in posts})
    labels = fields.count("label") + fields.count("verdict")
    return Removal(posts, len(match_ids), labels, fields.count("note"), documents, dry_run)
