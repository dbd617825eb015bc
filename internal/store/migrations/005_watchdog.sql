CREATE TABLE incidents (
    seq       SERIAL_KEY,
    id        TEXT NOT NULL UNIQUE,
    kind      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    opened_at BIGINT NOT NULL,
    closed_at BIGINT NOT NULL,
    repairs   INTEGER NOT NULL,
    repair_at BIGINT NOT NULL,
    told      INTEGER NOT NULL,
    text      TEXT NOT NULL,
    action    TEXT NOT NULL
);
CREATE UNIQUE INDEX incidents_open ON incidents (kind, subject) WHERE closed_at = 0;
CREATE INDEX incidents_by_subject ON incidents (subject, seq);
CREATE INDEX incidents_to_tell ON incidents (seq) WHERE told < 2;

CREATE TABLE inquiries (
    seq         SERIAL_KEY,
    id          TEXT NOT NULL UNIQUE REFERENCES triggers (id),
    thread      TEXT NOT NULL REFERENCES threads (id),
    confirms    TEXT NOT NULL,
    answered_at BIGINT NOT NULL,
    tainted     BOOLEAN NOT NULL,
    answer      TEXT NOT NULL,
    diff        TEXT NOT NULL,
    proposal    TEXT NOT NULL
);
CREATE INDEX inquiries_by_thread ON inquiries (thread, seq);
CREATE INDEX inquiries_open ON inquiries (seq) WHERE answered_at = 0;

ALTER TABLE agents ADD COLUMN judged INTEGER NOT NULL DEFAULT 0;
ALTER TABLE agents ADD COLUMN afresh BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX agents_parked ON agents (seq) WHERE parks > 0;
CREATE INDEX posts_set_aside ON posts (at) WHERE state = 'set aside';
