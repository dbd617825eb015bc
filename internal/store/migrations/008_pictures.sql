-- A picture that a task read from a file. It goes when its call does.
CREATE TABLE pictures (
    call_id   TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    mime_type TEXT NOT NULL,
    base64    TEXT NOT NULL
);
