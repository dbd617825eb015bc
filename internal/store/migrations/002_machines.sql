CREATE TABLE machines (
    seq          SERIAL_KEY,
    id           TEXT NOT NULL UNIQUE,
    owner        TEXT NOT NULL,
    shared       BOOLEAN NOT NULL,
    allowed      TEXT NOT NULL,
    code_hash    TEXT NOT NULL,
    code_expires BIGINT NOT NULL,
    token_hash   TEXT NOT NULL,
    joined_at    BIGINT NOT NULL,
    revoked      BOOLEAN NOT NULL,
    polling      BOOLEAN NOT NULL,
    seen_at      BIGINT NOT NULL,
    task         TEXT NOT NULL,
    stage        TEXT NOT NULL,
    round        INTEGER NOT NULL,
    profile      TEXT NOT NULL
);
CREATE INDEX machines_by_code ON machines (code_hash);
CREATE INDEX machines_by_token ON machines (token_hash);
CREATE INDEX machines_by_task ON machines (task);

ALTER TABLE approvals ADD COLUMN at_machine BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE posts ADD COLUMN card TEXT NOT NULL DEFAULT '{}';
