from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pronoun_studio import actions
from pronoun_studio.runtime.errors import InputError

TWO = ["Sam: xe/xem", "Maria: she/her"]


def read(text, project=None):
    people = actions.read_statements(text, project=project)
    return [f"{'+'.join(person.names)}: {person.summary}" for person in people]


@pytest.mark.parametrize(
    "between", [", ", ",", "; ", "\n", "\r\n", " and ", ", and ", " & ", ". ", " | ", " ", ",\n"]
)
def test_two_statements_are_two_people(between):
    assert read(f"Sam=xe/xem{between}Maria=she/her") == TWO
    assert read(f"Sam = Xe / Xem{between}Maria = she") == TWO
    with pytest.raises(InputError, match="2 people"):
        actions.read_statement(f"Sam=xe/xem{between}Maria=she/her")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" ; ", []),
        (["Sam=xe/xem", "Maria=she/her"], TWO),
        ("Jo, the pilot=xe/xem", ["Jo+the pilot: xe/xem"]),
        ("Sam=she/her, they/them", ["Sam: she/her, they/them"]),
        ("Sam=she and they and Maria=she", ["Sam: she/her, they/them", "Maria: she/her"]),
        ("Sam=She/Her, They/Them, Maria=she", ["Sam: she/her, they/them", "Maria: she/her"]),
        ("Sam=xe/xem, Jo, the pilot=he", ["Sam: xe/xem", "Jo+the pilot: he/him"]),
        ("Sam=xe/xem, her brother=he", ["Sam: xe/xem", "her brother: he/him"]),
        ("Sam=xe/xem, Dr. Li=he", ["Sam: xe/xem", "Dr. Li: he/him"]),
        ("Sam=xe/xem Mary Ann=she", ["Sam: xe/xem", "Mary Ann: she/her"]),
        ("Sam=he, Fae=fae/faer", ["Sam: he/him", "Fae: fae/faer"]),
        ("sam=xe/they, maria=she/any", ["sam: xe/xem, they/them", "maria: she/her, Any pronouns"]),
        ("Sam=he, at work, Jo=it", ["Sam: he/him (at work)", "Jo: it/its"]),
        ("Sam=he with mum and dad, Jo=it", ["Sam: he/him (with mum and dad)", "Jo: it/its"]),
        ("Sam=he (preferred; at work), Jo=it", ["Sam: he/him (preferred; at work)", "Jo: it/its"]),
        ("Sam=, Jo=no pronouns", ["Sam: not stated", "Jo: No pronouns (use name)"]),
        ("Wren=Wren/Wrenself, Jo=it", ["Wren: Wren/Wrenself", "Jo: it/its"]),
        ("Sam and Maria=she/her", ["Sam: she/her", "Maria: she/her"]),
        ("it/its, Sam=xe/xem", [": it/its", "Sam: xe/xem"]),
        ("Sam=xe/xem; it/its", ["Sam: xe/xem", ": it/its"]),
        ("Sam=pronouns.page/he?or=they, Jo=it", ["Sam: he/him, they/them", "Jo: it/its"]),
    ],
)
def test_commas_between_names_sets_and_people(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Sam=Maria=she/her", "semicolon"),
        ("Sam=she, Fae, the pilot=he", "semicolon"),
        ("Sam=she at work and Jo, the pilot=he", "semicolon"),
        ("Sam=she, they/them=he", "semicolon"),
        ("Sam=she, zo/zom, Maria=she", "zo/zom/zom"),
        ("Sam=she, ze, Maria=she", "Several sets"),
        ("Sam=she, sometimes they, Maria=she", "Not all of this"),
        ("Sam=xe/xem, Maria", "Maria"),
    ],
)
def test_what_is_unclear_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        read(text)


def test_the_projects_people_go_by_name(project):
    actions.add_person(project, "Wren", "fae/faer")
    actions.add_person(project, "Kit", "he/him")
    wren, kit = "Wren: fae/faer", "Kit: he/him"
    assert read("wren, Kit", project) == [wren, kit]
    assert read("Sam=xe/xem, Wren and Kit", project) == [TWO[0], wren, kit]
    assert read("Kit, the pilot=xe/xem", project) == ["Kit+the pilot: xe/xem"]
    for text in ("Wren, Sam=xe/xem", "Jo=it, Wren, Sam=xe/xem"):
        with pytest.raises(InputError, match="another name of the project’s Wren"):
            read(text, project)


NAMES = st.sampled_from(["Sam", "Mary Ann", "Jo, the pilot", "the vet", "Zoë", "O'Neil"])
FIELDS = st.sampled_from(
    ["xe/they", "she/her, they/them", "any but he", "he/she, alternating", "it at work", "none"]
)


@given(st.lists(st.tuples(NAMES, FIELDS).map("=".join)), st.sampled_from([", ", "; ", "\n"]))
def test_a_list_reads_as_its_statements_do(statements, between):
    assert read(between.join(statements)) == read(statements)
    assert len(read(statements)) == len(statements)


@given(st.lists(st.sampled_from([*"=,;/() \n.&", "she", "Sam", " and ", "any"]) | st.text()))
def test_anything_is_read_or_refused(parts):
    with suppress(InputError):
        people = actions.read_statements("".join(parts))
        assert all(entry.type != "custom" for person in people for entry in person.entries)
