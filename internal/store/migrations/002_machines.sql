CREATE TABLE machines (
    seq     SERIAL_KEY,
    id      TEXT NOT NULL UNIQUE,
    owner   TEXT NOT NULL,
    allowed TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    profile TEXT NOT NULL
);
