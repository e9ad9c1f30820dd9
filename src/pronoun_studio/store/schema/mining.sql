-- The parts of files that mining has set out to read. key is a hash of the file's path, size and
-- date, and of what was looked for. These two tables are neither packed nor merged.
-- The part's matches take the positions after place. report is NULL until it is read to its end.
-- draw names an unfinished sample that the part belongs to, or is ''.
CREATE TABLE mined_parts (
    key    TEXT PRIMARY KEY,
    draw   TEXT NOT NULL,
    place  INTEGER NOT NULL,
    report TEXT
) WITHOUT ROWID;

-- The matches that lead an unfinished sample. Later parts may still displace them.
-- match is empty for a removed post's, which only keeps its room.
CREATE TABLE candidates (
    draw  TEXT NOT NULL,
    id    TEXT NOT NULL,
    place INTEGER NOT NULL,
    match BLOB NOT NULL,
    PRIMARY KEY (draw, id)
);

-- What mining has read and found, for rates. These three tables are merged, and not packed.
-- A search is one way of looking for a task's matches. finders is a JSON list of what it runs: a
-- finder's name, "word:WORD" or "pattern:REGEX". Each draw of a sample is a search of its own. It
-- is listed only once it is finished, and until then its counted posts are ignored.
CREATE TABLE searches (
    id      INTEGER PRIMARY KEY,
    task    TEXT NOT NULL,
    finders TEXT NOT NULL,
    sampled INTEGER NOT NULL
);

-- A post that a search has read. post is a hash of what identifies it, so that it counts once
-- however often it is read. A draw takes from every version of a post, so there version is a hash
-- of its text, and elsewhere 0. subreddit and month ("2019-10") are '' where they are not known.
-- weight is how many posts it stands for: 1, or more where only a sample was counted.
CREATE TABLE counted_posts (
    search    INTEGER NOT NULL,
    post      INTEGER NOT NULL,
    version   INTEGER NOT NULL,
    subreddit TEXT NOT NULL,
    month     TEXT NOT NULL,
    words     INTEGER NOT NULL,
    weight    INTEGER NOT NULL,
    PRIMARY KEY (search, post, version)
) WITHOUT ROWID;

-- A match that a search has found, by one of its finders. weight is how many finds it stands for.
CREATE TABLE counted_matches (
    match  TEXT NOT NULL,
    search INTEGER NOT NULL,
    finder TEXT NOT NULL,
    weight REAL NOT NULL,
    PRIMARY KEY (match, search)
) WITHOUT ROWID;
