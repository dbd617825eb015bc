CREATE TABLE host_questions (
    id      TEXT PRIMARY KEY,
    call_id TEXT NOT NULL,
    host    TEXT NOT NULL,
    scope   TEXT NOT NULL
);
CREATE INDEX host_questions_by_call ON host_questions (call_id);
