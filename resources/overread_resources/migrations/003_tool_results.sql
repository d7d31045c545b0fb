ALTER TABLE tools ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

CREATE TABLE tool_records (
    tool_id INTEGER NOT NULL REFERENCES tools ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (tool_id, kind, key)
);

CREATE TABLE tool_columns (
    tool_id INTEGER NOT NULL REFERENCES tools ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    crc32 INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (tool_id, kind, name)
);
