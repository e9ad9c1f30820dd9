"""The tagger as a spaCy pipeline component: nlp.add_pipe("pronoun_tagger")."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from pronoun_studio.domain.documents import Document
from pronoun_studio.models.tokenizer import sentences_of
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.model_options import ModelOptions
from pronoun_studio.runtime.progress import unreported

SPANS = "pronouns"


class PronounTagger:
    """Puts third-person pronouns in `doc.spans["pronouns"]`, labelled by case, and tags them."""

    def __init__(self, options: ModelOptions, knowledge: Knowledge) -> None:
        from pronoun_studio.models.engine import Engine  # spaCy loads this module at every start

        self._engine, self.knowledge = Engine(options), knowledge

    def __call__(self, doc: Doc) -> Doc:
        sentences = sentences_of(doc)
        tokens = [token for sentence in sentences for token in sentence]
        document = Document.from_sentences("text", ([t.text for t in s] for s in sentences))
        (analysis,) = self._engine.tag([document], self.knowledge, unreported)
        spans = []
        for pronoun in analysis.pronouns:
            if pronoun.origin != "other":
                token = tokens[pronoun.word]
                token.pos_ = "PRON"
                token.tag_ = "PRP$" if pronoun.case == "possessive_adjective" else "PRP"
                spans.append(Span(doc, token.i, tokens[pronoun.phrase.last].i + 1, pronoun.case))
        doc.spans[SPANS] = spans
        return doc


@Language.factory(
    "pronoun_tagger",
    assigns=["doc.spans", "token.pos", "token.tag"],
    default_config={"sets": [], "encoder": None, "heads": None, "device": "auto"},
)
def make_tagger(
    nlp: Language, name: str, sets: list[str], encoder: str | None, heads: str | None, device: str
) -> PronounTagger:
    """spaCy's factory for the component.

    Each of `sets` is five forms with slashes between. `encoder` and `heads` are folders to use in
    place of the defaults, and `device` is auto, cuda, mps or cpu.
    """
    encoder_folder, heads_folder = (Path(name) if name else None for name in (encoder, heads))
    options = ModelOptions(encoder=encoder_folder, heads=heads_folder, device=device)
    own_sets = tuple(PronounSet.of(forms.split("/")) for forms in sets)
    return PronounTagger(options, Knowledge(own_sets))
