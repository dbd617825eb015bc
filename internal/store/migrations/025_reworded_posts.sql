-- The post's words changed after an attempt that may have sent the old ones.
ALTER TABLE posts ADD COLUMN reworded BOOLEAN NOT NULL DEFAULT FALSE;
