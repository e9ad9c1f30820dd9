"""How often `fidelity check` harms a correct draft, and how many real mismatches it lists.

    python benchmarks/checking.py [--on dev] [--corpus FOLDER]

The drafts are the model-written stories that ship, each with several people. A corpus needs gold
chains and part-of-speech tags. docs/checking.md has the method.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.formats.corpora.stories import shipped_stories
from pronoun_studio.metrics.proportions import Share
from pronoun_studio.pronouns import naming

GENDERED = {form for pronouns in fidelity.paper_sets()[:2] for form in pronouns.forms}
THIRD_PERSON = GENDERED | {*fidelity.paper_sets()[2].forms, "themself", "it", "its", "itself"}
XE = (actions.Entry("set", fidelity.paper_sets()[3]),)
WRONG_SETS = actions.read_sets(["he/him", "she/her", "they/them", "xe/xem", "ze/zir"])


def correct_drafts(models, stories):
    """With everyone stated, and then with each person alone."""
    for title, alone in (("everyone stated", False), ("one person stated", True)):
        counts = Counter()
        for story in stories:
            people = actions.read_statements(story.stated)
            for some in [[person] for person in people] if alone else [people]:
                findings = fidelity.check_text(models, story.text, some)
                counts.update(
                    drafts=1, fixes=len(findings.mismatches), asked=len(findings.questions)
                )
        print(
            f"Correct drafts, {title}: {counts['fixes']} wrong fixes and {counts['asked']} "
            f"questions in {counts['drafts']}"
        )


def faulty_drafts(models, story):
    """Each draft with its kind, its people, the person wronged, and the spans that wrong them."""
    rng, people = random.Random(story.key), actions.read_statements(story.stated)
    (analysis,) = models.analyse(story.text, (), knowledge=actions.knowledge_of(people=people))
    mentions = actions.tagged_mentions(analysis)
    used = {s.key[0] for other in people for s in other.sets}
    used |= {m.source.key[0] for m in mentions if m.source}
    for person in people:
        fits = {
            c: max(naming.fit(story.text[a:b], person.name) for a, b in c) for c in story.people
        }
        chain = max(fits, key=fits.get) if any(fits.values()) else ()
        own = [m for m in mentions if m.span in chain]
        unused = [s for s in WRONG_SETS if s.key[0] not in used]
        if not (own and unused):
            continue
        entries = (actions.Entry("set", rng.choice(unused)),)
        taken = [s for other in people for s in other.sets if s not in person.sets]
        faults = {"Every pronoun": (own, entries), "One pronoun": ([rng.choice(own)], entries)}
        if taken:
            entries = (actions.Entry("set", rng.choice(taken)),)
            faults["One pronoun, in another person's set"] = ([rng.choice(own)], entries)
        for kind, (chosen, wrong) in faults.items():
            retold = actions.rewrite(story.text, chosen, replace(person, entries=wrong))
            starts = {m.start for m in chosen}
            spans = {edit.new.start for edit in retold.edits if edit.old.start in starts}
            yield kind, retold.text, people, person, spans


def real_mismatches(models, stories):
    counts = {}
    for story in stories:
        for kind, text, people, person, starts in faulty_drafts(models, story):
            findings = fidelity.check_text(models, text, people)
            listed = {m.span.start for m in findings.mismatches if m.person == person}
            asked = {m.span.start for m in findings.questions}
            counts.setdefault(kind, Counter()).update(
                drafts=1,
                real=len(starts),
                listed=len(starts & listed),
                asked=len(starts & asked),
                wrong=len(findings.mismatches) - len(starts & listed),
            )
    for kind, n in counts.items():
        print(
            f"{kind}: of {n['real']} in {n['drafts']} drafts, {n['listed']} "
            f"({n['listed'] / n['real']:.1%}) are mismatches and {n['asked']} questions; "
            f"{n['wrong']} wrong fixes"
        )


def people_of(document):
    """Each person, with the spans of their pronouns. Their name is their longest."""
    by_name = {}
    for chain in document.chains:
        texts = {phrase: document.text_of(phrase) for phrase in chain}
        names = [
            text
            for (first, last), text in texts.items()
            if all(word.tag == "NNP" for word in document.syntax[first : last + 1])
        ]
        if names and any(text.lower() in GENDERED for text in texts.values()):
            spans = {
                document.span_of(p) for p, text in texts.items() if text.lower() in THIRD_PERSON
            }
            name = max(names, key=len)
            _, own = by_name.setdefault(name.casefold(), (actions.Person((name,), XE), set()))
            own.update(spans)
    return list(by_name.values())


def long_texts(models, documents):
    """Everyone named is said to use xe/xem, so each of their pronouns is a mismatch."""
    listed, shown, flagged = Share(), Share(), Share()
    for document in documents:
        if cast := people_of(document):
            findings = fidelity.check_text(models, document.text, [person for person, _ in cast])
            gold = {(person.id, span) for person, spans in cast for span in spans}
            said = {(m.person.id, m.span) for m in findings.mismatches}
            asked = {(m.person.id, m.span) for m in findings.questions}
            listed += Share.of(key in said for key in gold)
            shown += Share.of(key in said | asked for key in gold)
            flagged += Share.of(key in gold for key in said)
    shares = {"Mismatches": listed, "Mismatches or questions": shown, "Right fixes": flagged}
    for title, share in shares.items():
        print(f"{title}: {share.right} of {share.total} ({share.rate:.1%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=("dev", "test"), default="test", help="which stories")
    parser.add_argument("--corpus", type=Path)
    options = parser.parse_args()
    with actions.Models() as models:
        correct_drafts(models, shipped_stories(options.on))
        real_mismatches(models, shipped_stories(options.on))
        if options.corpus:
            long_texts(models, actions.read_chains(options.corpus))


if __name__ == "__main__":
    main()
