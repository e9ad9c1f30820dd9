"""Gold chains: annotating them, measuring agreement on them, and adjudicating them."""

from pronoun_studio.actions.annotating.adjudication import (
    Adjudication,
    Question,
    restart_adjudication,
    review_chains,
    settle_all,
    settle_difference,
)
from pronoun_studio.actions.annotating.agreement import ChainAgreement, chain_agreement
from pronoun_studio.actions.annotating.editing import ChainEditor, edit_chains
from pronoun_studio.actions.annotating.texts import (
    add_chain_texts,
    chain_text,
    list_chain_texts,
    match_document,
    pronoun_words,
    ready_for_annotation,
    remove_chain_text,
    reveal_chains,
)

__all__ = [
    "Adjudication",
    "ChainAgreement",
    "ChainEditor",
    "Question",
    "add_chain_texts",
    "chain_agreement",
    "chain_text",
    "edit_chains",
    "list_chain_texts",
    "match_document",
    "pronoun_words",
    "ready_for_annotation",
    "remove_chain_text",
    "restart_adjudication",
    "reveal_chains",
    "review_chains",
    "settle_all",
    "settle_difference",
]
