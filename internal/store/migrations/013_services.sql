CREATE TABLE services (
    id TEXT PRIMARY KEY,
    medium TEXT NOT NULL,
    title TEXT NOT NULL
);
INSERT INTO services (id, medium, title) VALUES ('slack', 'chat', 'Slack'), ('github', 'forge', 'GitHub');

ALTER TABLE threads ADD COLUMN medium TEXT NOT NULL DEFAULT '';
UPDATE threads SET medium = 'chat' WHERE source = 'slack';
UPDATE threads SET medium = 'forge' WHERE source = 'github';

UPDATE marks SET name = SUBSTR(name, 8) WHERE name LIKE 'github/clone/%';
