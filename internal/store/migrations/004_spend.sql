-- An account is a task, or a day of a person, a role or everything. Cost is in millionths.
CREATE TABLE spend (
    account TEXT NOT NULL,
    day     TEXT NOT NULL,
    steps   BIGINT NOT NULL,
    tokens  BIGINT NOT NULL,
    cost    BIGINT NOT NULL,
    raises  BIGINT NOT NULL,
    PRIMARY KEY (account, day)
);
CREATE INDEX spend_by_day ON spend (day);
CREATE INDEX agents_over_budget ON agents (seq) WHERE over_budget <> '';
