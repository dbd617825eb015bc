-- A pass is a sign-in link, or the session that one was traded for. Its id is the hash of its secret.
CREATE TABLE passes (
    seq     SERIAL_KEY,
    id      TEXT NOT NULL UNIQUE,
    session BOOLEAN NOT NULL,
    person  TEXT NOT NULL,
    expires BIGINT NOT NULL
);

CREATE INDEX threads_by_audience ON threads (source, audience, seq);
