"""Where a person's sets may take turns, and where grammar ties two pronouns to one set."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from pronoun_studio.domain.records import Span
from pronoun_studio.english.tokens import Tokens
from pronoun_studio.pronouns.sets import Case


def turns(tokens: Tokens, pronouns: Sequence[tuple[Span, Case]]) -> list[int]:
    """For one person's pronouns in reading order, each one's turn, from 0.

    A reflexive or a tag question follows its subject. Any subject or object before it in its
    sentence may be that ("let her teach herself"), so they all share its turn.
    """
    places = [tokens.around(span)[0] + 1 for span, _ in pronouns]
    follows = list(range(len(pronouns)))
    subjects: list[int] = []
    for at, (span, case) in enumerate(pronouns):
        if case == "reflexive" or (case == "subjective" and _is_tag(tokens, span)):
            start = tokens.sentence_start(places[at])
            end = max(tokens.rest_of_sentence(places[at]), default=0)
            earlier = subjects[bisect_left(subjects, start, key=places.__getitem__) :]
            later = range(at + 1, bisect_right(places, end))
            subject = next((one for one in later if pronouns[one][1] == "subjective"), None)
            if subject and not earlier:  # By herself, she built it.
                follows[subject] = follows[at]
                continue
            tied = earlier or subjects[-1:]
            leader = min((follows[one] for one in tied), default=at)
            for one in (*tied, at):
                follows[one] = leader
        elif case in ("subjective", "objective"):
            subjects.append(at)
    for at, leader in enumerate(follows):  # a leader may since have been tied to an earlier one
        follows[at] = follows[leader]
    counts = list(accumulate(int(leader == at) for at, leader in enumerate(follows)))
    return [counts[leader] - 1 for leader in follows]


def _is_tag(tokens: Tokens, span: Span) -> bool:
    """As in "she left, didn't she?"."""
    before, after = tokens.around(span)
    ends = tokens[after + (tokens[after] == "not")] in ("?", ".", "!", "")
    return tokens[before - 1] == "," and ends and tokens.is_inverted(before, after)
