CREATE TABLE tools (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE model_versions (
    tool_id INTEGER NOT NULL REFERENCES tools ON DELETE CASCADE,
    version INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    card TEXT NOT NULL,
    library TEXT NOT NULL,
    parameters INTEGER NOT NULL,
    added_at TEXT NOT NULL,
    PRIMARY KEY (tool_id, version)
);

CREATE TABLE datasets (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL
);

CREATE TABLE cases (
    dataset_id INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    position INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (dataset_id, position)
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    operation TEXT NOT NULL,
    started_at TEXT NOT NULL,
    finished_at TEXT NOT NULL,
    request TEXT NOT NULL,
    result TEXT NOT NULL
);

CREATE TABLE reports (
    sha256 TEXT PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs,
    record TEXT NOT NULL
);

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TRIGGER runs_are_final BEFORE UPDATE ON runs
BEGIN SELECT RAISE(ABORT, 'runs are never rewritten'); END;

CREATE TRIGGER reports_are_final BEFORE UPDATE ON reports
BEGIN SELECT RAISE(ABORT, 'reports are never rewritten'); END;
