"""spaCy's trained English parser. Only the rule-based baselines need it."""

import os
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import spacy
from platformdirs import user_data_path
from spacy.language import Language
from spacy.tokens import Doc, Token

from pronoun_studio.domain.detokenize import unescape
from pronoun_studio.domain.documents import Document, Syntax, sentence_bounds
from pronoun_studio.runtime.crashes import APP_NAME
from pronoun_studio.runtime.errors import ParserMissingError

PARSER = "en_core_web_sm"
PARSER_VARIABLE = "PRONOUN_STUDIO_PARSER"


def load_parser() -> Language:
    """Load it from the folder in the variable, an installed package, or the user's data folder."""
    own = user_data_path(APP_NAME, appauthor=False) / PARSER
    chosen = os.environ.get(PARSER_VARIABLE)
    source: str | Path = PARSER
    if chosen or not find_spec(PARSER):
        folder = Path(chosen).expanduser() if chosen else own
        # A release keeps the pipeline a folder or two below its top.
        configs = (path for depth in range(4) for path in folder.glob("*/" * depth + "config.cfg"))
        source = next(configs, folder / "config.cfg").parent
    try:
        nlp = spacy.load(source, exclude=["ner"])
    except (OSError, ValueError, ImportError) as error:
        raise ParserMissingError(_advice(source, own)) from error
    if not nlp.has_pipe("parser"):
        raise ParserMissingError(_advice(source, own))
    return nlp


def _advice(source: str | Path, own: Path) -> str:
    return (
        f"This needs spaCy's parser {PARSER}, which cannot be loaded from {source}. Run "
        f"`python -m spacy download {PARSER}`, install conda-forge's spacy-model-{PARSER}, "
        f"unpack spaCy's release into {own}, or set {PARSER_VARIABLE} to its folder."
    )


def parse(nlp: Language, document: Document) -> Document:
    """Return the document, which is in words already, with spaCy's analysis as its syntax.

    The relations are spaCy's own (dobj, acomp, attr, prep), not Universal Dependencies'.
    """
    sentences = document.sentences or ()
    docs = (
        Doc(nlp.vocab, [_plain(word) for word in words], sent_starts=_one_sentence(len(words)))
        for words in sentences
    )
    syntax = (
        _syntax(token, start)
        for doc, (start, _) in zip(nlp.pipe(docs), sentence_bounds(sentences), strict=True)
        for token in doc
    )
    return replace(document, syntax=tuple(syntax))


def _plain(word: str) -> str:
    return unescape(word).replace("’", "'") or "-"


def _one_sentence(length: int) -> list[bool | int | None]:
    return [at == 0 for at in range(length)]


def _syntax(token: Token, start: int) -> Syntax:
    is_root = token.head == token
    head = start + token.head.i
    return Syntax(
        token.tag_,
        token.lemma_,
        str(token.morph),
        None if is_root else head,
        "root" if is_root else token.dep_,
        (head,) if token.dep_.startswith("nsubj") else (),
    )
