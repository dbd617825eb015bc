-- Each row of documents has the row of words with its seq.
CREATE TABLE documents (
    seq SERIAL_KEY,
    id  TEXT NOT NULL UNIQUE,
    at  BIGINT NOT NULL
);
CREATE INDEX documents_by_time ON documents (at);
-- sqlite: CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii');
-- Small pages, since a search for the newest reads a whole page at each step.
-- sqlite: INSERT INTO words (words, rank) VALUES ('pgsz', 500);
-- postgres: CREATE TABLE words (rowid BIGINT PRIMARY KEY, terms TSVECTOR NOT NULL);
-- Every search reads the whole pending list, so it is short.
-- postgres: CREATE INDEX words_by_term ON words USING GIN (terms) WITH (gin_pending_list_limit = 256);

CREATE TABLE notes (
    seq       SERIAL_KEY,
    id        TEXT NOT NULL UNIQUE,
    source    TEXT NOT NULL,
    person    TEXT NOT NULL,
    audience  TEXT NOT NULL,
    at        BIGINT NOT NULL,
    text      TEXT NOT NULL
);
CREATE INDEX notes_by_audience ON notes (audience, seq);

CREATE TABLE policies (
    seq         SERIAL_KEY,
    version     INTEGER NOT NULL UNIQUE,
    author      TEXT NOT NULL,
    why         TEXT NOT NULL,
    at          BIGINT NOT NULL,
    maintainers TEXT NOT NULL,
    policy      TEXT NOT NULL
);

CREATE TABLE actions (
    seq        SERIAL_KEY,
    trigger_id TEXT NOT NULL,
    tool       TEXT NOT NULL,
    rule       TEXT NOT NULL,
    observed   BOOLEAN NOT NULL,
    object     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    text       TEXT NOT NULL
);
CREATE INDEX actions_by_trigger ON actions (trigger_id);
CREATE INDEX actions_by_rule ON actions (rule, seq) WHERE rule <> '';

CREATE TABLE schedules (
    seq    SERIAL_KEY,
    id     TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    thread TEXT NOT NULL REFERENCES threads (id),
    person TEXT NOT NULL,
    active BOOLEAN NOT NULL,
    due    BIGINT NOT NULL,
    cron   TEXT NOT NULL,
    zone   TEXT NOT NULL,
    at     BIGINT NOT NULL,
    text   TEXT NOT NULL
);
CREATE INDEX schedules_active ON schedules (seq) WHERE active;
