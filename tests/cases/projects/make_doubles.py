"""Makes the files of format 1 that hold doubles. It needs release 8babd9b on the PYTHONPATH.

The text is invented, and so are the annotators and their labels.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from pronoun_studio import actions
from pronoun_studio.actions import team

HERE = Path(__file__).parent
STEMS = ("moth", "fern", "kite", "reed", "wren")
OLD = [{"id": f"k{stem}z", "body": f"My friend taught {stem}self to juggle."} for stem in STEMS]
NEW = [{"id": f"t1_{post['id']}", "body": f"Edited. {post['body']}"} for post in OLD]
GONE = {"id": "kowlz", "title": "On owlself", "selftext": "[deleted]"}

with TemporaryDirectory() as scratch, actions.create_project(Path(scratch, "a")) as project:
    dump = Path(scratch, "posts.jsonl")
    dump.write_text("".join(json.dumps(post) + "\n" for post in (*OLD, *NEW, GONE)))
    actions.mine(project, dump)
    ids = actions.match_ids(project)
    old, new = (dict(zip(STEMS, some, strict=False)) for some in (ids, ids[5:]))
    actions.save_settings(project, actions.Settings(overlap=1.0))
    for name in ("Sim A", "Sim B", "Ｓｉｍ B\u200b"):
        actions.add_annotator(project, name, simulated=True)
    actions.label(project, old["moth"], "use", annotator="Sim A")
    actions.label(project, new["moth"], "mention", annotator="Sim B")
    actions.label(project, new["fern"], "use", annotator="Ｓｉｍ B\u200b")
    actions.label(project, ids[-1], "use", annotator="Sim A")
    actions.label(project, new["kite"], "mention", annotator="Sim A")
    actions.label_type(project, old["kite"], "use", annotator="Sim A")
    actions.label_type(project, old["reed"], "use", annotator="Sim A")
    pack = team.write_pack(project, "Ｓｉｍ B\u200b", HERE / "format-1-doubles-pack.pronouns")
    with actions.open_project(pack.path) as away:
        actions.label(away, new["wren"], "mention", annotator=pack.annotator)
    actions.copy_project(project, HERE / "format-1-doubles.pronouns")
