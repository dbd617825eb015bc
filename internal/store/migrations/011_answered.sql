ALTER TABLE agents ADD COLUMN answered BIGINT NOT NULL DEFAULT 0;
UPDATE agents SET answered = COALESCE((SELECT MAX(seq) FROM reports WHERE task = agents.id), 0);
