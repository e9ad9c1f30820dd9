"""Makes format-N.pronouns, which uses every table and feature, and its content as format-N.json.

    PYTHONPATH=tests python tests/cases/projects/make.py

Run it once for each new format. A file that is committed stands for the projects that users have,
and is never made again. The text is invented, and so are the annotators and their labels.
"""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from project_content import content_of

from helpers import marked, write_posts
from pronoun_studio import actions
from pronoun_studio.actions import annotating, team
from pronoun_studio.domain.documents import Syntax
from pronoun_studio.store.database import FORMAT

STEMS = ["moth", "fern", "kite", "reed", "wren", "moss", "lark", "pine", "tide", "dusk", "hare"]
POSTS = (
    {"body": "Rin fixed the kettle xemself, and it works.", "created_utc": 1_600_000_000},
    {"title": "Tea &amp; cake", "selftext": "🦊 baked it 🦊self.\nIt is raining."},
    {"body": "Is bunself a word? Ask u/nobody_at_all.", "_meta": {"was_deleted_later": True}},
    {"body": "Quill packed the tent by starself before qo left.", "subreddit": "camping"},
    {"body": "Please forget that I wrote catself."},
    *(f"My friend taught {stem}self to juggle." for stem in STEMS),
    "The word owlself is new to me.",
    "I hurt mysself on the stairs.",
)
STORY = "[1 Rin ] said [2 Quill ] was late . / [1 Xe ] waited , and it rained on [2 star ] ."


def set_up(project, folder):
    actions.add_set(project, actions.read_set("zo/zom/zor/zors/zomself"))
    actions.add_person(project, ["Rin", "R"], "xe/xem preferred, they/them at work, not it")
    since = "star/starself since 2021-03-04, no pronouns until 2021-03-03"
    actions.add_person(project, "Quill", since, note="Invented.")
    (private,) = actions.parse_pronouns("she/her").entries
    actions.add_person(project, "Ash", [actions.Entry("ask"), replace(private, privacy=1)])
    actions.add_person(project, "Gone", "any")
    actions.remove_person(project, "Gone")
    actions.edit_person(project, "Rin", note="Taken back.")
    actions.undo_roster(project)
    samples = {"it": actions.Sample(10, 5, 2)}
    settings = actions.Settings(1.0, 7, 0.7, ("myself", "itself"), samples, nine_tokens=True)
    actions.save_settings(project, settings)
    query = actions.Query(("reflexives", "known", "it"))
    actions.mine(project, dump := write_posts(folder / "posts.jsonl", *POSTS), query)
    actions.mine(project, dump)
    link = "/r/example/comments/th1aa/a_hat/"
    reply = {"link_id": "t3_th1aa", "parent_id": "t1_co1aa", "permalink": f"{link}co2aa/"}
    thread = (
        {"id": "th1aa", "title": "A hat", "selftext": "", "permalink": link},
        {"id": "co1aa", "link_id": "t3_th1aa", "parent_id": "t3_th1aa", "body": "Who made that?"},
        {"id": "co2aa", "body": "Fox did, by foxself.", **reply},
        {"id": "th2aa", "title": "Socks", "comments": ["Nice.", "Made by elkself."]},
    )
    actions.mine(project, write_posts(folder / "thread.jsonl", *thread), query)
    actions.add_task(project, "talk", ["norm", "joke"], attributes={"stance": ["for", "against"]})
    actions.mine(project, dump, actions.Query(task="talk", words=("word",), sample=1))
    team.remove_post(project, "p4")
    for name in ("Sim A", "Sim B", "Sim C"):
        actions.add_annotator(project, name, simulated=True)
    actions.set_annotator_active(project, "Sim C", False)


def label(project, folder):
    ids = {match.token: match.id for match in actions.list_matches(project)}
    a, b = {"annotator": "Sim A"}, {"annotator": "Sim B"}
    team.name_first_round(project, "Pilot")
    actions.label(project, ids["xemself"], "use", kind="neo", case="reflexive", **a)
    actions.label(project, ids["xemself"], "use", suggested=True, **b)
    actions.label(project, ids["🦊self"], "use", kind="emojiself", **a)
    actions.label(project, ids["🦊self"], "mention", **b)
    actions.review(project, ids["🦊self"], viewer="Sim B")
    actions.label(project, ids["🦊self"], "use", **b)
    actions.label(project, ids["bunself"], "mention", **a)
    actions.label(project, ids["bunself"], "use", **b)
    actions.adjudicate(project, ids["bunself"], "mention", adjudicator="Sim C", kind="nounself")
    actions.label(project, ids["word"], "joke", attributes={"stance": "for"}, **a)
    actions.label(project, ids["It"], "pleonastic", **a)

    scheme = actions.get_scheme(project, "neopronoun")
    scheme = scheme.with_edit("label", "mention", new_name="talked about")
    scheme = replace(scheme.without("kind", "emojiself"), guidelines="# Second version\n\nRead on.")
    actions.save_scheme(project, scheme, {("kind", "emojiself"): "nounself"})
    team.start_round(project, "Main")
    actions.label_type(project, ids["mysself"], "not-pronoun", **a)
    actions.set_note(project, ids["bunself"], "A question\nabout the word.", **a)
    actions.flag_hostile(project, ids["owlself"], **b)
    actions.skip(project, ids["starself"], **b)
    actions.fix_span(project, ids["starself"], 22, 33, **a)
    actions.add_match(project, ids["starself"], 0, 5, **a)
    actions.undo(project, **a)
    actions.add_match(project, ids["starself"], 41, 43, **a)

    pack = team.write_pack(project, "Sim B", folder / "b.pronouns")
    with actions.open_project(pack.path) as away:
        for stem in STEMS:
            actions.label(away, ids[f"{stem}self"], "use", **b)
    team.merge(project, pack.path)
    with actions.create_project(folder / "other.pronouns") as other:
        actions.mine(other, folder / "posts.jsonl")
        actions.add_annotator(other, "Sim A", simulated=True)
        actions.label(other, ids["owlself"], "mention", **a)
    team.merge(project, other.path, namesakes={"Sim A": "Sim D"}, keep_scheme=True)

    with actions.create_project(folder / "later.pronouns") as later:
        edit = {"id": "t1_p9", "body": "Edit: My friend taught wrenself to juggle."}
        gone = {"id": "t1_p10", "body": "[removed]"}
        actions.mine(later, write_posts(folder / "later.jsonl", edit, gone))
        actions.add_annotator(later, "Sim E", simulated=True)
        actions.label(later, actions.match_ids(later)[0], "use", annotator="Sim E")
    team.merge(project, later.path, keep_scheme=True)

    for token, purpose in (("pineself", "practice"), ("tideself", "check")):
        known = {"purpose": purpose, "reason": "It refers.", "adjudicator": "Sim C"}
        actions.set_known_answer(project, ids[token], "use", **known)
    actions.label(project, ids["pineself"], "talked about", **a)
    actions.requeue(project, [ids["duskself"]], by="Sim C")
    actions.label(project, ids["kiteself"], "talked about", suggestion="use", seconds=4.5, **a)
    actions.label(project, ids["mothself"], "use", **a)
    actions.undo(project, **a)
    actions.redo(project, **a)
    actions.label(project, ids["fernself"], "talked about", **a)
    actions.undo(project, **a)
    return ids


def annotate_chains(project, ids):
    imported = marked("imported", "[1 Ash ] hid [2 [1 her ] hat ] . / It snowed .")
    tags = ["NNP", "VBD", "PRP$", "NN", ".", "PRP", "VBD", "."]
    syntax = (Syntax("NNP", "Ash", "", 1, "nsubj", (1,), "PROPN"), *map(Syntax, tags[1:]))
    extras = {"entity_types": {(0, 0): "person"}, "non_referential": ((5, 5),), "syntax": syntax}
    actions.import_chains(project, [replace(imported, **extras)])
    texts = [marked(key, STORY) for key in ("settled", "under way")] + [marked("gone", "Bye .")]
    post = annotating.match_document(project, ids["xemself"])
    *_, from_post = annotating.add_chain_texts(project, [*texts, post])
    annotating.remove_chain_text(project, "gone")
    for key in ("settled", "under way"):
        for name in ("Sim A", "Sim B"):
            editor = annotating.edit_chains(project, key, annotator=name)
            editor.link("Xe", "Rin")
            editor.attach("Rin", "Rin")
            if name == "Sim A":
                editor.link("star", "Quill")
                editor.mark_non_referential("it")
            editor.finish()
    annotating.settle_all(project, "settled", "left", adjudicator="Sim C")
    annotating.settle_difference(project, "under way", 1, "left", adjudicator="Sim C")
    annotating.reveal_chains(project, "under way", viewer="Sim B")
    editor = annotating.edit_chains(project, from_post.id, annotator="Sim A")
    editor.link("xemself", "Rin")
    editor.mark("the kettle")
    editor.undo()


def leave_mining_unfinished(project, folder):
    files = [write_posts(folder / f"{n}.jsonl", {"id": n, "body": f"Give it {n}."}) for n in "xy"]
    assert actions.mine(project, files, actions.Query(("it",)), cancelled=lambda: True).cancelled


def main():
    name = f"format-{FORMAT}.pronouns"
    target = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent, name)
    if target.exists():
        sys.exit(f"{name} exists, and must stay as it is.")
    with TemporaryDirectory() as scratch, actions.create_project(Path(scratch, name)) as project:
        set_up(project, Path(scratch))
        annotate_chains(project, label(project, Path(scratch)))
        leave_mining_unfinished(project, Path(scratch))
        with actions.Models() as models:
            for task in ("neopronoun", "it"):
                actions.update_suggestions(project, models, task)
        actions.copy_project(project, target)
        content = json.dumps(content_of(project), ensure_ascii=False, indent=1)
        content = re.sub(r"\[[\d\s,\[\]]*\]", lambda found: "".join(found[0].split()), content)
        target.with_suffix(".json").write_text(content + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
