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
