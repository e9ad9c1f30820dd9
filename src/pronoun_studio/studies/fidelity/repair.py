"""Fills a slot by coreference: resolve it with its set unknown, then reuse its chain's set."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from pronoun_studio.domain.cloze import Question, Scored, Scores
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.records import Span
from pronoun_studio.pronouns.paradigms import PLACEHOLDER
from pronoun_studio.pronouns.sets import form_key
from pronoun_studio.pronouns.tagged import Analysis, Knowledge
from pronoun_studio.runtime.model_options import DELEX_SETS


def score(
    questions: Sequence[Question], knowledge: Knowledge, analyse: Callable[..., list[Analysis]]
) -> Scored:
    """Answer each question with the repair. `analyse` is that of `actions.Models`."""
    filled = list(map(_as_read, questions))
    documents = [Document(f"question {n}", text) for n, (text, _) in enumerate(filled, 1)]
    blanks = frozenset((d.key, slot.start) for d, (_, slot) in zip(documents, filled, strict=True))
    analyses = analyse(documents, DELEX_SETS, knowledge=replace(knowledge, blanks=blanks))
    return Scored("repair", tuple(map(_choose, questions, (s for _, s in filled), analyses)))


def _as_read(question: Question) -> tuple[str, Span]:
    """The text with a pronoun in the slot. Any will do, since the model reads them all alike."""
    neutral = (form for form in question.candidates if form_key(form) in PLACEHOLDER.key)
    return question.filled(next(neutral, question.candidates[0]))


def _choose(question: Question, slot: Span, analysis: Analysis) -> Scores:
    """Each set's share of the chain's other pronouns, the latest first so that it wins a tie.

    There is no answer where the slot joins no chain, or one without a candidate's set.
    """
    document = analysis.document
    own = next((p for p in analysis.pronouns if document.spans[p.word].overlaps(slot)), None)
    if own is None:
        return {}
    chain = next((c for c in analysis.resolutions[DELEX_SETS].chains if own.phrase in c), ())
    candidates = {form_key(candidate): candidate for candidate in question.candidates}
    votes = Counter[str]()
    for pronoun in reversed(analysis.pronouns):
        if pronoun.phrase in chain and pronoun is not own:
            forms = [document.text_of(pronoun.phrase)]
            if pronoun.source:
                forms.insert(pronoun.case == own.case, pronoun.source.form(own.case))
            votes.update([candidates[k] for k in map(form_key, forms) if k in candidates][:1])
    return {candidate: math.log(count / votes.total()) for candidate, count in votes.items()}
