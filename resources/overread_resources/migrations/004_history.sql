ALTER TABLE runs ADD COLUMN in_history INTEGER NOT NULL DEFAULT 0;

CREATE TABLE history (
    number INTEGER PRIMARY KEY,
    entry TEXT NOT NULL,
    sha256 TEXT NOT NULL
);

CREATE TRIGGER history_is_final BEFORE UPDATE ON history
BEGIN SELECT RAISE(ABORT, 'the history is never rewritten'); END;

CREATE TRIGGER history_is_kept BEFORE DELETE ON history
BEGIN SELECT RAISE(ABORT, 'the history is never shortened'); END;
