"""A pronoun's part in its clause: its case, and the subject that it is bound to."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate

from pronoun_studio.domain.records import Span
from pronoun_studio.english import lexicon
from pronoun_studio.english.lexicon import CLITICS, words
from pronoun_studio.english.pronoun_forms import Case
from pronoun_studio.english.tokens import OPENING_MARKS, Tokens

_BY_DEFAULT = ("objective", "possessive_pronoun", "subjective", "possessive_adjective", "reflexive")
_ALSO_CONJUNCTIONS = {"as", "after", "before", "since", "until", "like"}


def choose_case(tokens: Tokens, span: Span, possible: Collection[Case]) -> Case:
    """The case of the pronoun at `span`, among those that its form, such as "her", can have."""
    before, after = tokens.around(span)
    if "subjective" in possible and _is_subject(tokens, before, after):
        return "subjective"
    if "possessive_adjective" in possible and _noun_follows(tokens, before, after):
        is_object = "objective" in possible and _is_first_object(tokens, before, after)
        return "objective" if is_object else "possessive_adjective"
    return min(possible, key=_BY_DEFAULT.index)


def count_turns(tokens: Tokens, pronouns: Sequence[tuple[Span, Case]]) -> list[int]:
    """For one person's pronouns in reading order, each one's turn in alternating sets, from 0.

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
            subject = next((other for other in later if pronouns[other][1] == "subjective"), None)
            if subject and not earlier:  # By herself, she built it.
                follows[subject] = follows[at]
                continue
            tied = earlier or subjects[-1:]
            leader = min((follows[other] for other in tied), default=at)
            for other in (*tied, at):
                follows[other] = leader
        elif case in ("subjective", "objective"):
            subjects.append(at)
    for at, leader in enumerate(follows):  # a leader may since have been tied to an earlier one
        follows[at] = follows[leader]
    counts = list(accumulate(int(leader == at) for at, leader in enumerate(follows)))
    return [counts[leader] - 1 for leader in follows]


def _is_subject(tokens: Tokens, before: int, after: int) -> bool:
    if tokens.is_inverted(before, after):
        return True
    previous, verb = tokens[before], tokens[tokens.verb_slot(after)]
    if previous in words("prepositions") and previous not in _ALSO_CONJUNCTIONS:
        return False
    if verb in CLITICS or lexicon.is_auxiliary(verb, plural=False) or lexicon.is_finite_modal(verb):
        return True
    if previous in words("causatives", "givers", "tellers"):
        return False
    opens_clause = not previous[:1].isalnum() or previous in words("coordinators", "subordinators")
    is_joined = opens_clause and tokens[after] in ("and", "or")
    is_verb = lexicon.is_past(verb) or lexicon.is_present(verb, plural=False)
    return is_verb or lexicon.is_auxiliary(verb) or is_joined


def _noun_follows(tokens: Tokens, before: int, after: int) -> bool:
    if tokens[after] in ("or", "/") and tokens[after + 1] in ("her", "his", "their"):
        after += 2
    if tokens[after] in OPENING_MARKS and tokens.text[tokens.spans[after].start - 1].isspace():
        after += 1
    word, ends_there = tokens[after], not tokens.is_content_word(after + 1)
    if word in ("own", "every"):
        return True
    if word in ("will", "might"):
        return tokens[before] in words("prepositions")
    if word == "very":
        return not ends_there and tokens[after + 1] not in ("much", "well")
    if word in words("closing_adverbs") or word in ("like", "not"):
        return False
    if lexicon.is_adverb(word) and word not in ("first", "long"):
        return not ends_there  # her newly painted door
    return tokens.is_content_word(after) or lexicon.is_emoji(word)


def _is_first_object(tokens: Tokens, before: int, after: int) -> bool:
    """As in "let her go", "drove her home" and "gave her flowers"."""
    verb, word, beyond = tokens[before], tokens[after], tokens[after + 1]
    if word == "own":
        return False
    if verb in words("causatives") and word in words("verbs", "adjectives"):
        return True
    if word in ("back", "home") and not tokens.is_content_word(after + 1):
        takes_a_noun = verb in words("prepositions") or verb.startswith(("turn", "hurt"))
        return verb[:1].isalnum() and not takes_a_noun
    if verb in words("tellers"):  # "told her mother", but "told her lies"
        return word in words("things_told")
    # In "gave her friend a book" and "gave her coat to me", the other object is still to come.
    return verb in words("givers") and beyond not in (*lexicon.ARTICLES, "to", "that", "about")


def _is_tag(tokens: Tokens, span: Span) -> bool:
    """As in "she left, didn't she?"."""
    before, after = tokens.around(span)
    ends = tokens[after + (tokens[after] == "not")] in ("?", ".", "!", "")
    return tokens[before - 1] == "," and ends and tokens.is_inverted(before, after)
