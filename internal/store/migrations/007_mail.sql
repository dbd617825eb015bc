CREATE TABLE letters (
    seq        SERIAL_KEY,
    id         TEXT NOT NULL UNIQUE,
    thread     TEXT NOT NULL REFERENCES threads (id),
    incoming   BOOLEAN NOT NULL,
    message_id TEXT NOT NULL,
    subject    TEXT NOT NULL,
    refs       TEXT NOT NULL,
    approval   TEXT NOT NULL,
    tried      BOOLEAN NOT NULL,
    invitation TEXT NOT NULL,
    answer     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    calendar   TEXT NOT NULL
);
CREATE INDEX letters_by_thread ON letters (thread, seq);
CREATE INDEX letters_by_message ON letters (message_id);
CREATE INDEX letters_by_time ON letters (at);

CREATE TABLE parts (
    seq    SERIAL_KEY,
    id     TEXT NOT NULL UNIQUE,
    thread TEXT NOT NULL REFERENCES threads (id),
    name   TEXT NOT NULL,
    text   TEXT NOT NULL
);

CREATE TABLE invitations (
    seq        SERIAL_KEY,
    id         TEXT NOT NULL UNIQUE,
    trigger_id TEXT NOT NULL REFERENCES triggers (id),
    person     TEXT NOT NULL,
    attendee   TEXT NOT NULL,
    sequence   BIGINT NOT NULL,
    draft      TEXT NOT NULL,
    calendar   TEXT NOT NULL
);
CREATE INDEX invitations_by_trigger ON invitations (trigger_id);

CREATE TABLE meetings (
    seq    SERIAL_KEY,
    origin TEXT NOT NULL,
    person TEXT NOT NULL,
    uid    TEXT NOT NULL,
    starts BIGINT NOT NULL,
    ends   BIGINT NOT NULL,
    hold   TEXT NOT NULL,
    alarms TEXT NOT NULL,
    rings  BIGINT NOT NULL,
    title  TEXT NOT NULL
);
CREATE INDEX meetings_by_origin ON meetings (origin);
CREATE INDEX meetings_by_person ON meetings (person, starts);
CREATE INDEX meetings_to_ring ON meetings (rings) WHERE rings > 0;
