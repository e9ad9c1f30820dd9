"""Joins the versions of a post, so that an occurrence which they share is one match.

Every version and every match stays as it arrived. What is written here follows from them alone, so
the order of mining and merging does not matter. A double is withdrawn, and names the match that
stands for it in `same_as`. Work on it moves to that match, and keeps the double as its `origin`.

A mined match inside a mined declaration is a double too. It comes about when one run finds "xe" or
"xemself", and a run of a later release or with other finders all of "xe/xim" or "xe/xem/xemself".
"""

import json
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from pronoun_studio.domain.disjoint_sets import Groups
from pronoun_studio.domain.identity import identify, is_same_post, may_be_a_row_number
from pronoun_studio.domain.records import ADDED, FLAIR, Span, token_type
from pronoun_studio.store.database import GIVEN, Tables, given

_OWN_ID = "coalesce(reddit_id, source_id)"
BARE_ID = f"substr({_OWN_ID}, instr({_OWN_ID}, '_') + 1)"
"""As the index on it spells it."""
IDENTIFYING = f"{_OWN_ID}, kind, subreddit, created_utc"
"""The arguments of `identify`."""

_SHARING_AN_ID = f"""
    SELECT {BARE_ID} AS bare, id, {IDENTIFYING} FROM posts WHERE {BARE_ID} IN (
        SELECT {BARE_ID} FROM posts WHERE {BARE_ID} > '' AND {{}} GROUP BY 1 HAVING count(*) > 1
    ) ORDER BY bare
"""
_WITH_DOUBLES = """
    SELECT post FROM matches WHERE same_as NOT NULL AND {0}
    UNION SELECT id FROM posts WHERE family NOT NULL AND {1}
    UNION SELECT post FROM matches WHERE {0} GROUP BY post, task, start, end HAVING count(*) > 1
"""
_ENCLOSED = f"""
    SELECT part.post, part.id, whole.id FROM matches AS whole INDEXED BY matches_by_post
    CROSS JOIN matches AS part INDEXED BY matches_by_post
    ON part.post = whole.post AND part.start BETWEEN whole.start AND whole.end
    WHERE whole.post IN {GIVEN} AND whole.finder IN ('known', 'declarations')
    AND instr(whole.type, '/') AND part.finder IN ('reflexives', 'known', 'declarations')
    AND part.end <= whole.end AND part.end - part.start < whole.end - whole.start
    AND part.task = whole.task
"""
_MATCHES = f"""
    SELECT id, post, task, start, end, position, finder, same_as, (
        SELECT previous FROM entries WHERE match = matches.id AND field = 'span' ORDER BY stamp
    ), (SELECT value FROM latest WHERE match = matches.id AND field = 'withdrawn')
    FROM matches WHERE post IN {GIVEN}
"""
_SHARE_REVEALED = """
    INSERT INTO revealed SELECT ?2, viewer, since FROM revealed WHERE match = ?1
    ON CONFLICT (match, viewer) DO UPDATE SET since = excluded.since
    WHERE excluded.since < since OR (since IS NULL AND excluded.since NOT NULL)
"""
_NAME_FAMILY = f"""
    UPDATE posts SET (family, deleted) = (:family, gone)
    FROM (SELECT max(deleted) AS gone FROM posts WHERE id IN {GIVEN})
    WHERE id IN {GIVEN} AND (family, deleted) IS NOT (:family, gone)
"""
_Enclosed = Mapping[str, Sequence[tuple[str, str]]]
"""By post, the id of each match that is part of a declaration, with the declaration's."""


class _Match(NamedTuple):
    id: str
    post: str
    task: str
    start: int
    end: int
    position: int
    finder: str
    same_as: str | None
    before_fixing: str | None
    undone: str | None

    @property
    def spans(self) -> set[Span]:
        """As it is now, and as it was found."""
        now = Span(self.start, self.end)
        return {now, Span(*json.loads(self.before_fixing))} if self.before_fixing else {now}

    @property
    def rank(self) -> tuple[object, ...]:
        """The lowest stands for its doubles: one whose span was fixed, or else the first mined."""
        flaws = bool(self.undone), not self.before_fixing, self.finder == ADDED
        return (*flaws, self.position, self.id)


class Versions(Tables):
    """The versions of a project's posts, and the doubles among their matches."""

    def join(self, post_ids: Collection[str] | None) -> list[str]:
        """Bring these posts, or all, up to date. Returns the matches whose work must be reread."""
        families = self._families(post_ids)
        in_families = {post for family in families for post in family}
        where = ("1", "1") if post_ids is None else (f"post IN {GIVEN}", f"id IN {GIVEN}")
        alone = set(self._database.column(_WITH_DOUBLES.format(*where), given(post_ids or ())))
        # Only an upgrade joins all posts, and it must leave a project's matches as they were.
        enclosed: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        posts = given(in_families.union(post_ids) if post_ids else ())
        for post, part, whole in self._database.rows(_ENCLOSED, posts):
            enclosed[post].append((part, whole))
        families += [[post] for post in (alone | enclosed.keys()) - in_families]
        return [match_id for family in families for match_id in self._join(family, enclosed)]

    def sharing_a_match(self, post_ids: Collection[str]) -> set[str]:
        """The posts that have an occurrence in common with one of these."""
        heads = f"SELECT coalesce(same_as, id) FROM matches WHERE post IN {GIVEN}"
        sql = f"""
            SELECT post FROM matches WHERE id IN ({heads})
            UNION SELECT post FROM matches WHERE same_as NOT NULL AND same_as IN ({heads})
        """
        return set(self._database.column(sql, given(post_ids)))

    def survivors(self) -> list[str]:
        """The posts whose family has lost its name, or all its other members."""
        sql = "SELECT min(id) FROM posts WHERE family NOT NULL GROUP BY family"
        return self._database.column(f"{sql} HAVING count(*) = 1 OR min(id) != family")

    def standing_for(self, match_ids: Collection[str]) -> dict[str, str]:
        """For each of these that is a double, the match that stands for it."""
        sql = f"SELECT id, same_as FROM matches WHERE id IN {GIVEN} AND same_as NOT NULL"
        return dict(self._database.rows(sql, given(match_ids)))

    def count_doubles(self) -> int:
        """How many matches have another that stands for them."""
        return int(self._database.value("SELECT count(*) FROM matches WHERE same_as NOT NULL"))

    def ties(self) -> Iterator[tuple[int | None, str | None, str | None, str]]:
        """The first position, family, thread and text of the posts that may be tied to others.

        Flairs are left out. Many people have the same one, which would tie all threads together.
        """
        has_threads = self._database.value("SELECT 1 FROM posts WHERE thread_id NOT NULL LIMIT 1")
        sql = f"""
            SELECT (SELECT min(position) FROM matches WHERE post = posts.id),
                family, thread_id, text
            FROM posts WHERE rowid >= :low AND rowid < :high
            AND (:all OR family NOT NULL) AND kind != '{FLAIR}'
        """
        return self._database.paged(sql, {"all": bool(has_threads)}, "posts")

    def _families(self, post_ids: Collection[str] | None) -> list[list[str]]:
        """The posts that have several versions, each as the ids of those."""
        among = f"{BARE_ID} IN (SELECT {BARE_ID} FROM posts WHERE id IN {GIVEN})"
        sql = _SHARING_AN_ID.format("1" if post_ids is None else among)
        rows = self._database.stream(sql, given(post_ids or ()))
        families = []
        for _, same_id in groupby(rows, lambda row: row[0]):
            posts = {row[1]: identity for row in same_id if (identity := identify(*row[2:]))}
            groups, identities = Groups[Hashable](), set(posts.values())
            # An identity that is not even its own equal may be a row number.
            usable = {i for i in identities if is_same_post(i, i)}
            for pair in combinations(identities, 2):
                if is_same_post(*pair):
                    groups.join(*pair)
                    usable.update(pair)
            members = defaultdict(list)
            for post, identity in posts.items():
                if identity in usable:
                    members[groups.find(identity)].append(post)
            families += [family for family in members.values() if len(family) > 1]
        return families

    def _join(self, family: Sequence[str], enclosed: _Enclosed) -> list[str]:
        database, ids = self._database, given(family)
        database.run(_NAME_FAMILY, ids | {"family": min(family) if len(family) > 1 else None})
        matches = [_Match(*row) for row in database.rows(_MATCHES, ids)]
        posts = database.rows(
            f"SELECT id, text, kind, {_OWN_ID} FROM posts WHERE id IN {GIVEN}", ids
        )
        wary = all(may_be_a_row_number(source_id) for *_, source_id in posts)
        heads: dict[str, str] = {}
        for is_flair in {kind == FLAIR for _, _, kind, _ in posts}:  # no flair is an edit of a text
            texts = {post: text for post, text, kind, _ in posts if (kind == FLAIR) == is_flair}
            if own := [match for match in matches if match.post in texts]:
                heads |= _heads(own, texts, wary, enclosed)
        changed = [m.id for m in matches if heads[m.id] != (m.same_as or m.id)]
        sql = "UPDATE matches SET same_as = nullif(?2, id), withdrawn = id != ?2 WHERE id = ?1"
        database.run_many(sql, ((match_id, heads[match_id]) for match_id in changed))
        return [*changed, *self._move_work(heads)]

    def _move_work(self, heads: dict[str, str]) -> set[str]:
        """Returns the matches that lost or gained any. A span fits only its own text, and stays."""
        database, ids = self._database, given(heads)
        sql = f"SELECT stamp, match, origin FROM entries WHERE match IN {GIVEN}"
        entries = database.rows(f"{sql} AND field NOT IN ('span', 'withdrawn')", ids)
        # A pack lacks the doubles that its entries came from.
        moves = [(s, old, heads.get(origin) or heads[old]) for s, old, origin in entries]
        moves = [move for move in moves if move[1] != move[2]]
        sql = "UPDATE entries SET match = ?3, origin = nullif(coalesce(origin, ?2), ?3)"
        database.run_many(f"{sql} WHERE stamp = ?1", moves)
        touched = {match_id for move in moves for match_id in move[1:]}
        if database.value(f"SELECT 1 FROM revealed WHERE match IN {GIVEN}", ids):
            pairs = [pair for pair in heads.items() if pair[0] != pair[1]]
            # To the head and back, so that it does not matter which of them was the head before.
            if database.run_many(_SHARE_REVEALED, [*pairs, *(pair[::-1] for pair in pairs)]):
                touched.update(head for _, head in pairs)
        return touched


def _heads(
    matches: Sequence[_Match], texts: dict[str, str], wary: bool, enclosed: _Enclosed
) -> dict[str, str]:
    """For each match, the one that stands for its occurrence, which may be itself."""
    from pronoun_studio.domain.occurrences import number_occurrences  # slow to load

    by_post: defaultdict[str, list[_Match]] = defaultdict(list)
    for match in sorted(matches, key=lambda match: (match.position, match.id)):
        by_post[match.post].append(match)
    numbers = number_occurrences(
        [texts[post] for post in by_post],
        [{span.start for m in own for span in m.spans} for own in by_post.values()],
        wary=wary,
    )
    groups, places = Groups[Hashable](), defaultdict(list)
    for (post, own), number in zip(by_post.items(), numbers, strict=True):
        for match in own:
            groups.join(match.id, (post, match.task, match.start, match.end))
            for start, end in match.spans:
                places[match.task, number[start], token_type(texts[post][start:end])].append(match)
    for alike in places.values():
        if len({match.post for match in alike}) > 1:
            groups.join(*(match.id for match in alike))
    parts = set()
    for part, whole in (pair for post in by_post for pair in enclosed.get(post, ())):
        groups.join(part, whole)
        parts.add(part)
    best: dict[Hashable, str] = {}
    ranked = sorted(matches, key=lambda match: (match.id in parts, match.rank))
    return {match.id: best.setdefault(groups.find(match.id), match.id) for match in ranked}
