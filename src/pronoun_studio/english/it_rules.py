"""Rules for pleonastic “it” on spaCy's parse: Lappin and Leass's (1994), and an extension."""

from collections.abc import Iterator

from pronoun_studio.domain.documents import Document
from pronoun_studio.english.it_patterns import listed

_PREDICATES = ("acomp", "attr", "oprd")
_CLAUSES = ("ccomp", "xcomp", "advcl", "relcl", "acl", "csubj")
_CLAUSE_MARKS = {"to", "that", "whether", "for", "like"}
_LONGEST_IDIOM = 5


def lappin_leass(document: Document, place: int) -> str | None:
    """The name of the pattern that a word of a parsed sentence matches, if any."""
    return next(_Clause(document, place).classic(), None)


def extended(document: Document, place: int) -> str | None:
    """As `lappin_leass`, with any predicate before a clause, and time, weather and idioms."""
    clause = _Clause(document, place)
    return next(clause.classic(), None) or next(clause.extended(), None)


class _Clause:
    """The clause around one “it”."""

    def __init__(self, document: Document, place: int) -> None:
        self._words, self._syntax, self._place = document.words, document.syntax or (), place
        own = self._syntax[place]
        self._verb = place if own.head is None else own.head
        self._is_subject = own.relation.startswith("nsubj")
        # "it seems to be hard to say" and "it is going to rain" are judged by their last verb.
        while self._is_subject and (raised := self._raised()) is not None:
            self._verb = raised
        self._predicates = self._below(self._verb, *_PREDICATES)

    def classic(self) -> Iterator[str]:
        verb, lemmas = self._lemma(self._verb), set(map(self._lemma, self._predicates))
        if self._is_subject and self._has_clause(self._verb, *self._predicates):
            if verb == "be" and any(map(_is_modal, lemmas)):
                yield "modal adjective"
            if verb == "be" and lemmas & {"time", "thank", "thanks"}:
                yield "“it is time” or “it is thanks to”"
        if self._is_subject and self._below(self._verb, "ccomp"):
            if self._is_passive and verb in listed("lappin_leass.cognitive_verbs"):
                yield "cognitive verb"
            if verb in listed("lappin_leass.raising_verbs"):
                yield "raising verb"
        said = self._said_of_object("lappin_leass.object_verbs")
        if said is not None and _is_modal(self._lemma(said)):
            yield "“make it” or “find it”"

    def extended(self) -> Iterator[str]:
        verb, lemmas = self._lemma(self._verb), set(map(self._lemma, self._predicates))
        near = {self._lemma(at) for at in self._below(self._verb)}
        links = verb in listed("extraposition.linking_verbs")
        if self._is_subject:
            if links and self._predicates and self._has_clause(self._verb, *self._predicates):
                yield "extraposition or cleft"
            takes_clause = verb in listed("extraposition.verbs") and self._has_clause(self._verb)
            if takes_clause or (self._is_passive and self._below(self._verb, "ccomp")):
                yield "extraposition"
            is_outside = lemmas & listed("weather.temperatures") and near & listed("weather.places")
            is_weather = verb in listed("weather.verbs") or lemmas & listed("weather.adjectives")
            if is_weather or is_outside:
                yield "weather"
            has_lasted = near & listed("time.spans") and self._has_word("since")
            if links and (near & listed("time.words") or has_lasted):
                yield "time"
        if self._said_of_object("extraposition.object_verbs") is not None:
            yield "extraposed object"
        if (listed("idioms.object") | listed("idioms.subject")).intersection(self._runs()):
            yield "idiom"

    @property
    def _is_passive(self) -> bool:
        return bool(self._below(self._verb, "auxpass"))

    def _lemma(self, at: int) -> str:
        return (self._syntax[at].lemma or self._words[at]).lower().replace("'s", "be")

    def _below(self, head: int, *relations: str) -> list[int]:
        below = (at for at, word in enumerate(self._syntax) if word.head == head)
        return [at for at in below if not relations or self._syntax[at].relation in relations]

    def _has_word(self, word: str) -> bool:
        return word in (later.lower() for later in self._words[self._place : self._place + 10])

    def _raised(self) -> int | None:
        if self._lemma(self._verb) not in ("seem", "appear", "go", "have", "use", "start", "begin"):
            return None
        if self._below(self._verb, *_PREDICATES, "dobj"):
            return None
        return next((at for at in self._below(self._verb, "xcomp") if at > self._verb), None)

    def _has_clause(self, *heads: int) -> bool:
        """A later infinitive, or a later clause that is no mere condition, cause or time."""
        for clause in (at for head in heads for at in self._below(head, *_CLAUSES)):
            marks = {self._lemma(at) for at in self._below(clause, "mark", "aux")}
            is_complement = self._syntax[clause].relation in ("ccomp", "xcomp", "csubj")
            is_as_if = "as" in marks and marks & {"if", "though"}
            if clause > self._place and (is_complement or marks & _CLAUSE_MARKS or is_as_if):
                return True
        return False

    def _said_of_object(self, verbs: str) -> int | None:
        """The predicate in "find it hard to say". spaCy may make "it" that predicate's subject."""
        before = self._place - 1
        if before < 0 or self._lemma(before) not in listed(verbs):
            return None
        for at in [self._verb] if self._verb != before else self._predicates:
            has_clause = self._has_clause(at) or any(c > at for c in self._below(before, *_CLAUSES))
            if has_clause and self._syntax[at].tag.startswith(("JJ", "NN")):
                return at
        return None

    def _runs(self) -> Iterator[str]:
        """The short runs of words that hold the place, with the first as written and as a lemma."""
        for start in range(max(self._place - 2, 0), self._place + 1):
            for end in range(self._place + 1, start + _LONGEST_IDIOM + 1):
                first, *rest = (word.lower() for word in self._words[start:end])
                yield from (" ".join([head, *rest]) for head in (first, self._lemma(start)))


def _is_modal(adjective: str) -> bool:
    bare = {adjective.removeprefix(prefix) for prefix in ("", *listed("lappin_leass.negations"))}
    return not bare.isdisjoint(listed("lappin_leass.modal_adjectives"))
