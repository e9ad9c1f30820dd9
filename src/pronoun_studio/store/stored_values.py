"""Labels and purposes as the history stores them."""

import json
from functools import lru_cache

from pronoun_studio.domain.labels import PURPOSES, Label
from pronoun_studio.domain.scheme import Scheme

IS_READABLE = "json_extract(value, '$.label') IN (SELECT value FROM json_each(:labels))"
"""Whether the scheme still has a stored label. :labels comes from `readable_labels`."""


def encode_label(label: Label) -> str:
    """A label as the history stores it."""
    return json.dumps({key: value for key, value in label.as_dict().items() if value})


@lru_cache(maxsize=4096)
def decode_label(value: str) -> Label:
    """The label that `encode_label` stored."""
    fields = json.loads(value)
    bulk, suggested = (bool(fields.pop(flag, False)) for flag in ("bulk", "suggested"))
    if not all(isinstance(choice, str) for choice in fields.values()):
        raise TypeError("a label and its attributes are ids")
    return Label(fields.pop("label"), fields, bulk, suggested)


def decode_purpose(value: str) -> tuple[str, str]:
    """What a known answer is used for, which is "" once it is retired, and its reason."""
    purpose, reason = json.loads(value)
    if purpose not in ("", *PURPOSES) or not isinstance(reason, str):
        raise TypeError("a purpose is one of PURPOSES, and a reason is text")
    return purpose, reason


def readable_labels(scheme: Scheme) -> str:
    """The ids of the labels that a scheme has, or has moved to one that it has, as JSON."""
    ids = [choice.id for choice in scheme.choices["label"]]
    ids += [key.removeprefix("label:") for key in scheme.retired]
    return json.dumps([label_id for label_id in ids if scheme.to_names(Label(label_id))])
