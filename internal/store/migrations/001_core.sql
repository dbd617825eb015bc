-- Times are Unix milliseconds, lists are JSON, and SERIAL_KEY is each
-- database's own counting primary key. A comment that starts with a database's
-- name is a statement for that one alone.

CREATE TABLE threads (
    seq      SERIAL_KEY,
    id       TEXT NOT NULL UNIQUE,
    source   TEXT NOT NULL,
    place    TEXT NOT NULL,
    ref      TEXT NOT NULL,
    audience TEXT NOT NULL,
    engaged  BOOLEAN NOT NULL,
    UNIQUE (source, place, ref)
);

CREATE TABLE triggers (
    seq       SERIAL_KEY,
    id        TEXT NOT NULL UNIQUE,
    key       TEXT NOT NULL UNIQUE,
    thread    TEXT NOT NULL REFERENCES threads (id),
    event     TEXT NOT NULL,
    ref       TEXT NOT NULL,
    amends    TEXT NOT NULL,
    person    TEXT NOT NULL,
    name      TEXT NOT NULL,
    bot       BOOLEAN NOT NULL,
    trusted   BOOLEAN NOT NULL,
    addressed BOOLEAN NOT NULL,
    deleted   BOOLEAN NOT NULL,
    withheld  BOOLEAN NOT NULL,
    verdict   TEXT NOT NULL,
    reason    TEXT NOT NULL,
    zone      TEXT NOT NULL,
    at        BIGINT NOT NULL,
    text      TEXT NOT NULL
);
CREATE INDEX triggers_by_thread ON triggers (thread, at);
CREATE INDEX triggers_by_person ON triggers (person, at) WHERE verdict <> 'ignore';
CREATE INDEX triggers_by_original ON triggers (amends) WHERE amends <> '';

CREATE TABLE held (
    seq      SERIAL_KEY,
    id       TEXT NOT NULL UNIQUE,
    source   TEXT NOT NULL,
    retry_at BIGINT NOT NULL,
    attempts INTEGER NOT NULL,
    payload  TEXT NOT NULL
);

CREATE TABLE agents (
    seq          SERIAL_KEY,
    id           TEXT NOT NULL UNIQUE,
    step         INTEGER NOT NULL,
    seal         TEXT NOT NULL,
    turn         INTEGER NOT NULL,
    turn_steps   INTEGER NOT NULL,
    batch        INTEGER NOT NULL,
    nudged       BOOLEAN NOT NULL,
    parks        INTEGER NOT NULL,
    parked_until BIGINT NOT NULL,
    park_cause   TEXT NOT NULL,
    compacted    INTEGER NOT NULL,
    over_budget  TEXT NOT NULL,
    held_until   BIGINT NOT NULL,
    last_calls   TEXT NOT NULL,
    repeats      INTEGER NOT NULL
);

CREATE TABLE tasks (
    seq     SERIAL_KEY,
    id      TEXT NOT NULL UNIQUE REFERENCES agents (id),
    title   TEXT NOT NULL,
    status  TEXT NOT NULL,
    askers  TEXT NOT NULL,
    people  TEXT NOT NULL,
    machine TEXT NOT NULL,
    folder  TEXT NOT NULL,
    asking  BOOLEAN NOT NULL,
    wanted  INTEGER NOT NULL,
    started INTEGER NOT NULL,
    parent  TEXT NOT NULL,
    heard   TEXT NOT NULL,
    owes    BOOLEAN NOT NULL,
    speculative BOOLEAN NOT NULL,
    paused_by   TEXT NOT NULL,
    rule    TEXT NOT NULL,
    at      BIGINT NOT NULL,
    git     TEXT NOT NULL,
    pushed  TEXT NOT NULL,
    brief   TEXT NOT NULL
);
CREATE INDEX tasks_by_parent ON tasks (parent) WHERE parent <> '';
CREATE INDEX tasks_active ON tasks (seq) WHERE status = 'active';
CREATE INDEX tasks_to_start ON tasks (seq) WHERE wanted > started;

CREATE TABLE subscriptions (
    thread TEXT NOT NULL REFERENCES threads (id),
    task   TEXT NOT NULL REFERENCES tasks (id),
    PRIMARY KEY (thread, task)
);
CREATE INDEX subscriptions_by_task ON subscriptions (task);

CREATE TABLE mail (
    seq     SERIAL_KEY,
    id      TEXT NOT NULL UNIQUE,
    agent   TEXT NOT NULL REFERENCES agents (id),
    kind    TEXT NOT NULL,
    object  TEXT NOT NULL,
    thread  TEXT NOT NULL,
    urgency INTEGER NOT NULL,
    due_at  BIGINT NOT NULL,
    step    INTEGER NOT NULL,
    cited   BOOLEAN NOT NULL,
    aside   BOOLEAN NOT NULL,
    open    BOOLEAN NOT NULL,
    debt    INTEGER NOT NULL,
    plain   TEXT NOT NULL,
    note    TEXT NOT NULL
);
CREATE INDEX mail_by_step ON mail (agent, step, urgency, due_at);
CREATE INDEX mail_by_object ON mail (object);
CREATE INDEX mail_open ON mail (thread) WHERE open;

CREATE TABLE steps (
    agent             TEXT NOT NULL REFERENCES agents (id),
    n                 INTEGER NOT NULL,
    model             TEXT NOT NULL,
    prompt_tokens     INTEGER NOT NULL,
    cached_tokens     INTEGER NOT NULL,
    completion_tokens INTEGER NOT NULL,
    millis            BIGINT NOT NULL,
    at                BIGINT NOT NULL,
    input             TEXT NOT NULL,
    answer            TEXT NOT NULL,
    summary           TEXT NOT NULL,
    PRIMARY KEY (agent, n)
);

CREATE TABLE calls (
    seq      SERIAL_KEY,
    id       TEXT NOT NULL UNIQUE,
    agent    TEXT NOT NULL REFERENCES agents (id),
    step     INTEGER NOT NULL,
    ref      TEXT NOT NULL,
    tool     TEXT NOT NULL,
    machine  TEXT NOT NULL,
    state    TEXT NOT NULL,
    round    INTEGER NOT NULL,
    service  BOOLEAN NOT NULL,
    stopping BOOLEAN NOT NULL,
    failed   BOOLEAN NOT NULL,
    outcome  TEXT NOT NULL,
    at       BIGINT NOT NULL,
    approved TEXT NOT NULL,
    args     TEXT NOT NULL,
    told     TEXT NOT NULL,
    guide    TEXT NOT NULL,
    output   TEXT NOT NULL
);
CREATE INDEX calls_by_step ON calls (agent, step);
CREATE INDEX calls_unfinished ON calls (agent) WHERE state <> 'done';

CREATE TABLE approvals (
    seq     SERIAL_KEY,
    id      TEXT NOT NULL UNIQUE,
    call_id TEXT NOT NULL,
    task    TEXT NOT NULL,
    post    TEXT NOT NULL,
    machine TEXT NOT NULL,
    owner   TEXT NOT NULL,
    state   TEXT NOT NULL,
    people  TEXT NOT NULL,
    at      BIGINT NOT NULL,
    reason  TEXT NOT NULL,
    action  TEXT NOT NULL
);
CREATE INDEX approvals_by_task ON approvals (task);
CREATE INDEX approvals_open ON approvals (owner) WHERE state = 'open';

CREATE TABLE reports (
    seq    SERIAL_KEY,
    id     TEXT NOT NULL UNIQUE,
    task   TEXT NOT NULL REFERENCES tasks (id),
    status TEXT NOT NULL,
    at     BIGINT NOT NULL,
    text   TEXT NOT NULL
);
CREATE INDEX reports_by_task ON reports (task);

CREATE TABLE posts (
    seq           SERIAL_KEY,
    id            TEXT NOT NULL UNIQUE,
    key           TEXT NOT NULL UNIQUE,
    thread        TEXT NOT NULL REFERENCES threads (id),
    kind          TEXT NOT NULL,
    state         TEXT NOT NULL,
    attempts      INTEGER NOT NULL,
    claimed_until BIGINT NOT NULL,
    ref           TEXT NOT NULL,
    within        TEXT NOT NULL,
    error         TEXT NOT NULL,
    at            BIGINT NOT NULL,
    text          TEXT NOT NULL,
    attachments   TEXT NOT NULL
);
CREATE INDEX posts_by_thread ON posts (thread, seq);
CREATE INDEX posts_pending ON posts (thread, seq) WHERE state = 'pending';

CREATE TABLE wakeups (
    seq     SERIAL_KEY,
    target  TEXT NOT NULL,
    object  TEXT NOT NULL,
    summary TEXT NOT NULL
);

CREATE TABLE pulls (
    seq         SERIAL_KEY,
    id          TEXT NOT NULL UNIQUE REFERENCES tasks (id),
    thread      TEXT NOT NULL REFERENCES threads (id),
    url         TEXT NOT NULL,
    open        BOOLEAN NOT NULL,
    failures    INTEGER NOT NULL,
    failed_head TEXT NOT NULL
);
CREATE INDEX pulls_by_thread ON pulls (thread);

CREATE TABLE images (
    seq        SERIAL_KEY,
    trigger_id TEXT NOT NULL REFERENCES triggers (id),
    mime_type  TEXT NOT NULL,
    base64     TEXT NOT NULL
);
CREATE INDEX images_by_trigger ON images (trigger_id);

CREATE TABLE marks (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
