CREATE TABLE incidents (
    seq       SERIAL_KEY,
    id        TEXT NOT NULL UNIQUE,
    kind      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    opened_at BIGINT NOT NULL,
    closed_at BIGINT NOT NULL,
    repairs   INTEGER NOT NULL,
    repair_at BIGINT NOT NULL,
    text      TEXT NOT NULL,
    action    TEXT NOT NULL
);
CREATE UNIQUE INDEX incidents_open ON incidents (kind, subject) WHERE closed_at = 0;
CREATE INDEX incidents_by_subject ON incidents (subject, seq);
