ALTER TABLE calls ADD COLUMN overtaken BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE calls ADD COLUMN guide_for TEXT NOT NULL DEFAULT '';
ALTER TABLE agents ADD COLUMN behind BOOLEAN NOT NULL DEFAULT FALSE;
-- The terminal chat has shown all that it is going to of the posts so far.
INSERT INTO marks (name, value) SELECT 'seen/operator', CAST(seq AS TEXT) FROM posts ORDER BY seq DESC LIMIT 1;
