-- Format version 2. A change to a released version needs a step in migrations.py.

-- Where two copies of a project differ, the higher stamp wins (see logical_clock.py).

-- JSON values: "setting:NAME" for each setting, "scheme:TASK" and "guidelines:TASK" (the version in
-- force) for each task, "round", "first round", "pack", "packed", "identity", the facts for the data
-- card, and what the user has said of annotators who share a name (see merge/name_conflicts.py).
-- They are apart so that a merge keeps both of two unrelated edits. A project has the tasks that it
-- has a scheme for.
CREATE TABLE documents (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL,
    stamp TEXT NOT NULL
) WITHOUT ROWID;

-- Every round that was started, and every version of the guidelines. stamp gives their order.
CREATE TABLE rounds (
    name  TEXT PRIMARY KEY,
    stamp TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE guidelines (
    task    TEXT NOT NULL,
    version TEXT NOT NULL,
    text    TEXT NOT NULL,
    stamp   TEXT NOT NULL,
    PRIMARY KEY (task, version)
);

-- What is left of posts that their authors asked to have removed (see removal.py).
CREATE TABLE removed (marker TEXT PRIMARY KEY) WITHOUT ROWID;

-- The ids of posts that a mined input shows as deleted (see domain/deletions.py). Not packed.
CREATE TABLE tombstones (block TEXT PRIMARY KEY, identities BLOB NOT NULL);

-- A row is one version of a post. Where there are several, family is the least of their ids.
-- domain/records.py describes the other columns.
CREATE TABLE posts (
    id          TEXT NOT NULL UNIQUE,
    source_id   TEXT NOT NULL,
    subreddit   TEXT,
    created_utc INTEGER,
    text        TEXT NOT NULL,
    deleted     INTEGER NOT NULL DEFAULT 0,
    kind        TEXT NOT NULL DEFAULT '',
    reddit_id   TEXT,
    family      TEXT,
    thread_id   TEXT,
    parent_id   TEXT,
    permalink   TEXT,
    breaks      TEXT
);
CREATE INDEX posts_by_bare_id ON posts
    (substr(coalesce(reddit_id, source_id), instr(coalesce(reddit_id, source_id), '_') + 1));
CREATE INDEX posts_by_family ON posts (family) WHERE family NOT NULL;
CREATE INDEX posts_by_subreddit ON posts (subreddit COLLATE NOCASE, id);
CREATE INDEX deleted_posts ON posts (id) WHERE deleted;

-- The posts that those answer, and their threads. name is the parent_id or thread_id that leads
-- here, and thread is '' if it is not known. Only a parent has its text, only a thread its title,
-- and a deleted post neither. The columns before name are as in posts, for removal and tombstones.
CREATE TABLE context (
    id          TEXT NOT NULL,
    source_id   TEXT NOT NULL,
    subreddit   TEXT,
    created_utc INTEGER,
    text        TEXT NOT NULL,
    deleted     INTEGER NOT NULL,
    kind        TEXT NOT NULL,
    reddit_id   TEXT,
    name        TEXT NOT NULL,
    thread      TEXT NOT NULL,
    title       TEXT NOT NULL,
    PRIMARY KEY (name, thread)
);
CREATE INDEX context_by_id ON context (id);
CREATE INDEX context_by_bare_id ON context
    (substr(coalesce(reddit_id, source_id), instr(coalesce(reddit_id, source_id), '_') + 1));

-- start, end, type and withdrawn follow the history. Matches are listed by (position, id), which
-- a merge can keep the same in whichever order it meets them. A double of another match names it
-- in same_as, and is withdrawn (see versions.py).
CREATE TABLE matches (
    id        TEXT NOT NULL UNIQUE,
    position  INTEGER NOT NULL,
    post      TEXT NOT NULL REFERENCES posts (id),
    task      TEXT NOT NULL,
    finder    TEXT NOT NULL,
    start     INTEGER NOT NULL,
    end       INTEGER NOT NULL CHECK (end > start),
    type      TEXT NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    same_as   TEXT
);
CREATE INDEX doubles ON matches (post) WHERE same_as NOT NULL;
CREATE INDEX matches_by_type ON matches (task, withdrawn, type, id, position);
CREATE INDEX matches_by_task ON matches (task, withdrawn, id, position, type, post);
CREATE INDEX matches_by_post ON matches (post, start);
CREATE INDEX matches_by_position ON matches (position);

-- identity is drawn when a name is added. Copies keep it, so it tells two people of one name apart.
CREATE TABLE annotators (
    name      TEXT PRIMARY KEY,
    simulated INTEGER NOT NULL,
    active    INTEGER NOT NULL,
    identity  TEXT NOT NULL,
    stamp     TEXT NOT NULL
) WITHOUT ROWID;

-- One row per user action. "undone" steps can be redone until a new step makes them "dropped".
-- Steps are this file's undo lists, and are neither packed nor merged.
CREATE TABLE steps (
    id          INTEGER PRIMARY KEY,
    actor       TEXT NOT NULL,
    description TEXT NOT NULL,
    match       TEXT NOT NULL REFERENCES matches (id),
    state       TEXT NOT NULL CHECK (state IN ('done', 'undone', 'dropped'))
);
CREATE INDEX steps_by_actor ON steps (actor, state, id);

-- The history. An entry sets one field of one match, and NULL clears it.
-- owner is the annotator for a personal field, and '' for one that the team shares.
-- step is NULL for an entry from another file. `at` is for people, and decides nothing.
-- An undo names the entry that it undoes, and the newest entry that was not undone counts.
-- origin is the match that it was made on, where that has turned out to be a double.
-- A label may have its active seconds, and the id of the label that the model expected then.
CREATE TABLE entries (
    stamp       TEXT PRIMARY KEY,
    step        INTEGER REFERENCES steps (id),
    actor       TEXT NOT NULL,
    cause       TEXT NOT NULL CHECK (cause IN ('do', 'undo', 'redo')),
    match       TEXT NOT NULL REFERENCES matches (id),
    field       TEXT NOT NULL,
    owner       TEXT NOT NULL,
    value       TEXT,
    previous    TEXT,
    undoes      TEXT CHECK ((undoes NOT NULL) = (cause = 'undo')),
    independent INTEGER NOT NULL,
    round       TEXT NOT NULL,
    guidelines  TEXT NOT NULL,
    at          TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')),
    origin      TEXT,
    seconds     REAL,
    suggestion  TEXT
) WITHOUT ROWID;
CREATE INDEX entries_by_step ON entries (step);
CREATE INDEX entries_by_place ON entries (match, field, owner);
-- Only a name can change, to tell two people apart, and only a removed post's entries can go.
CREATE TRIGGER entries_are_never_changed
BEFORE UPDATE OF stamp, step, cause, field, value, previous, undoes, independent, round,
    guidelines, at, seconds, suggestion ON entries
BEGIN SELECT RAISE(ABORT, 'the history is append-only'); END;
CREATE TRIGGER entries_keep_their_origin BEFORE UPDATE OF match, origin ON entries
WHEN coalesce(new.origin, new.match) != coalesce(old.origin, old.match)
BEGIN SELECT RAISE(ABORT, 'the history is append-only'); END;
CREATE TRIGGER entries_are_never_removed BEFORE DELETE ON entries
WHEN NOT EXISTS (SELECT 1 FROM matches JOIN removed ON marker = post WHERE id = old.match)
BEGIN SELECT RAISE(ABORT, 'the history is append-only'); END;

-- Who has been shown other people's labels of a match. since is the stamp of the viewer's own
-- label at the time, and no later one is independent. It is NULL for a pack's settled matches,
-- which stand in for verdicts that the pack lacks, and are not merged.
CREATE TABLE revealed (
    match  TEXT NOT NULL REFERENCES matches (id),
    viewer TEXT NOT NULL COLLATE NOCASE,
    since  TEXT,
    PRIMARY KEY (match, viewer)
) WITHOUT ROWID;

-- A merge can bring together a label and a showing that were made unaware of each other.
CREATE VIEW independent_entries AS
SELECT * FROM entries AS e WHERE independent AND NOT EXISTS (
    SELECT 1 FROM revealed
    WHERE match = e.match AND viewer = e.owner AND since < e.stamp AND e.field = 'label'
);

-- The entries after which a label's changes no longer count for agreement (see independence.py).
-- A restore keeps them all, since a merge can bring back the entries that the backup lacks.
CREATE TABLE sealed (entry TEXT PRIMARY KEY) WITHOUT ROWID;

-- The labels that a verdict's file had when it was given. Stamps cannot tell that across files.
CREATE TABLE weighed (
    label   TEXT NOT NULL REFERENCES entries (stamp) ON DELETE CASCADE,
    verdict TEXT NOT NULL,
    PRIMARY KEY (label, verdict)
) WITHOUT ROWID;

-- In a pack, the order of the queue and where suggestions show. Every open match is listed alike,
-- so that nothing marks a hidden check. It is not merged.
CREATE TABLE handed_out (
    match   TEXT PRIMARY KEY REFERENCES matches (id) ON DELETE CASCADE,
    turn    INTEGER NOT NULL,
    advised INTEGER NOT NULL
) WITHOUT ROWID;

-- Each field's value and newest entry: a digest of entries. is_plain says that this is the field's
-- only entry, and independent, so that agreement can be read without a look at the history.
-- The trigger serves for steps. After a merge, History.digest works it out afresh.
CREATE TABLE latest (
    match      TEXT NOT NULL,
    field      TEXT NOT NULL,
    owner      TEXT NOT NULL,
    task       TEXT NOT NULL,
    value      TEXT,
    entry      TEXT NOT NULL,
    round      TEXT NOT NULL,
    guidelines TEXT NOT NULL,
    is_plain   INTEGER NOT NULL,
    PRIMARY KEY (match, field, owner)
) WITHOUT ROWID;
CREATE TRIGGER entries_update_latest AFTER INSERT ON entries WHEN new.step NOT NULL
BEGIN
    INSERT OR REPLACE INTO latest VALUES (
        new.match, new.field, new.owner, (SELECT task FROM matches WHERE id = new.match),
        new.value, new.stamp, new.round, new.guidelines, new.independent AND NOT EXISTS (
            SELECT 1 FROM latest WHERE (match, field, owner) = (new.match, new.field, new.owner)
        )
    );
END;

-- The project's own pronoun sets, and its people. value is the JSON that `people export` writes,
-- or NULL once removed. A pack has only the public part of a person, and then whole is 0.
-- past lists the stamps that the row has had, which tells a stale copy from a rival edit.
CREATE TABLE roster (
    kind  TEXT NOT NULL CHECK (kind IN ('set', 'person')),
    id    TEXT NOT NULL,
    value TEXT,
    stamp TEXT NOT NULL,
    whole INTEGER NOT NULL,
    past  TEXT NOT NULL,
    PRIMARY KEY (kind, id)
) WITHOUT ROWID;

-- The roster's own undo list, which the team shares. changes is [[kind, id, before, after], ...].
CREATE TABLE roster_steps (
    id          INTEGER PRIMARY KEY,
    description TEXT NOT NULL,
    changes     TEXT NOT NULL,
    undone      INTEGER NOT NULL DEFAULT 0
);
