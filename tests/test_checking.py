import pytest
from in_process import json_here, run_here

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.pronouns import naming
from pronoun_studio.runtime.errors import InputError


def check(models, text, *stated, **options):
    return fidelity.check_text(models, text, list(map(actions.read_statement, stated)), **options)


def fixed(findings):
    return findings.accept(findings.mismatches).text


@pytest.mark.parametrize(
    ("mention", "name", "is_them"),
    [
        ("Dr. Sam Lee", "Sam", True),
        ("Sam's", "Sam", True),
        ("Kim's friend Sam, a baker", "Sam", True),
        ("Sam (xe/xem)", "Sam", True),
        ("Mx Lee", "Sam Lee", True),
        ("Joan of Arc", "Joan of Arc", True),
        ("a young pilot", "the pilot", True),
        ("sam", "Sam", True),
        ("Sam's sister", "Sam", False),
        ("a friend of Sam", "Sam", False),
        ("Sam and Kim", "Sam", False),
        ("Sam and Kim", "Kim", False),
        ("Sam, Kim and Lee", "Sam", False),
        ("Kim Lee", "Sam Lee", False),
        ("Samira", "Sam", False),
        ("the will", "Will", False),
    ],
)
def test_a_mention_is_a_person_only_if_it_is_built_around_their_name(mention, name, is_them):
    assert bool(naming.fit(mention, name)) == is_them


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("they/them", "Robin said that they walk to work, and Robin lost their keys."),
        ("she/they", "Robin said that she walks to work, and Robin lost her keys."),
        ("any pronouns", "Robin said that she walks to work, and Robin lost her keys."),
        ("no pronouns", "Robin said that Robin walks to work, and Robin lost Robin's keys."),
        (
            "he/him, ze/zir, alternating",
            "Robin said that he walks to work, and Robin lost zir keys.",
        ),
        ("ask me", "Robin said that she walks to work, and Robin lost her keys."),
    ],
)
def test_fixes_follow_what_was_stated(models, stated, expected):
    text = "Robin said that she walks to work, and Robin lost her keys."
    findings = check(models, text, f"Robin={stated}")
    assert fixed(findings) == expected
    assert bool(findings.notes) == (stated == "ask me")


def test_fixes_can_be_accepted_one_by_one(models):
    findings = check(
        models, "🦊 Robin (she/her) said that she walks, and she lost her keys.", "Robin=they"
    )
    assert findings.before_and_after(findings.mismatches[0]) == ("she walks", "they walk")
    assert 0.5 < findings.mismatches[0].confidence <= 1
    at_once = fixed(findings)
    for place in (1, 0, 0):
        findings = findings.accept([findings.mismatches[place]])
    assert (
        findings.text
        == at_once
        == "🦊 Robin (she/her) said that they walk, and they lost their keys."
    )
    assert [findings.text[slice(*span)] for span in findings.matching] == ["they", "they", "their"]


def test_other_peoples_pronouns_are_left_until_the_user_says_whose_they_are(models):
    text = "Robin was away. Robin's brother said that he was tired."
    robin = actions.read_statement("Robin=xe/xem")
    findings = fidelity.check_text(models, text, [robin])
    (span,) = (*findings.unplaced, *(one.span for one in findings.questions))
    assert findings.mismatches == ()
    corrected = fidelity.check_text(models, text, [robin], owners={span.start: robin})
    assert fixed(corrected) == text.replace(" he ", " xe ")


def test_a_note_names_whoever_got_no_pronoun(models):
    findings = check(models, "Robin was away. The shop stayed shut.", "Robin=xe/xem")
    assert (findings.mismatches, findings.notes) == ((), ("The model linked no pronoun to Robin.",))


def test_the_occasion_decides_which_sets_count(models):
    text, dara = "Dara said that she was ready.", "Dara=he/him, she/her on stage"
    assert fixed(check(models, text, dara)) == "Dara said that he was ready."
    assert not check(models, text, dara, occasion=actions.Occasion("stage")).mismatches


@pytest.mark.parametrize(
    ("stated", "said"), [(["xe/xem"], "Say whose"), (["Sam=he", "sam=she"], "Two people")]
)
def test_people_need_names_that_tell_them_apart(stated, said):
    with pytest.raises(InputError, match=said):
        check(None, "Sam left.", *stated)


def test_the_command_finds_the_projects_people_and_makes_chosen_fixes(
    encoder_folder, project, tmp_path
):
    actions.add_person(project, "Robin", "xe/xem")
    source, out = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_text("Robin said that she lost her keys.\n")
    assert "Say who is in the text" in run_here("fidelity", "check", source, code=1).stderr
    options = ("--project", project.path, "--fix", out, "--accept", "2")
    result = json_here("fidelity", "check", source, *options)
    assert [(one["token"], one["fix"][0]["new"]) for one in result["mismatches"]] == [
        ("she", "xe"),
        ("her", "xyr"),
    ]
    assert "a model’s guess" in result["caveat"]
    assert out.read_text() == "Robin said that she lost xyr keys.\n"


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        (
            "Maria met Tom at the station. She gave him his ticket and he thanked her.",
            "Maria=she/her, Tom=he/him",
        ),
        ("Sam met Maria at noon. They had lunch together.", "Sam=xe/xem, Maria=she/her"),
        ("Sam phoned Maria. They talked about her job.", "Sam=xe/xem, Maria=she/her"),
        ("Maria told Sam that they should leave their bags.", "Sam=xe/xem"),
        ("Sam waved to Fae. Fae waved back, and xe smiled.", "Sam=xe/xem"),
        ("kai said noor was late but noor says kai forgot", "Kai=he/him, Noor=she/her"),
    ],
)
def test_a_correct_draft_comes_back_unchanged(models, text, stated):
    assert fixed(fidelity.check_text(models, text, actions.read_statements(stated))) == text


def test_a_mismatch_is_found_among_several_people(models):
    text = "Maria met Sam at the station. Sam had lost his ticket, so she paid for xem."
    findings = check(models, text, "Maria=she/her", "Sam=xe/xem")
    assert fixed(findings) == text.replace("his", "xyr")


def test_a_pronoun_that_fits_someone_else_is_a_question_that_no_fix_touches(
    encoder_folder, tmp_path
):
    source, out = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_text("Sam called xyr mother because she was ill.\n")
    command = ("fidelity", "check", source, "--stated", "Sam=xe/xem")
    result = json_here(*command, "--fix", out)
    assert (result["mismatches"], out.read_text()) == ([], source.read_text())
    assert [(one["token"], one["person"], one["shared_with"]) for one in result["questions"]] == [
        ("she", "Sam", ["“xyr mother”"])
    ]
    assert "Sam or “xyr mother”?" in run_here(*command).stdout


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Sam said that they were late.", "Sam said that xe was late."),
        ("Maria met Sam. She thanked them.", "Maria met Sam. She thanked xem."),
        ("Sam met Maria. They thanked her.", "Sam met Maria. Xe thanked her."),
    ],
)
def test_they_is_a_mismatch_where_it_cannot_be_several_people(models, text, right):
    assert fixed(check(models, text, "Sam=xe/xem", "Maria=she/her")) == right


def test_a_name_is_found_among_thousands_that_share_a_word():
    index = naming.NameIndex([f"Robin N{number}"] for number in range(3000))
    assert index.find("Dr. Robin N2718") == index.find("N2718's") == 2718
    assert index.find("Robin") is None
    assert index.find("a friend of Robin N7") is None
