CREATE INDEX posts_by_ref ON posts (ref);
CREATE INDEX threads_in_order ON threads (source, place, seq);
ALTER TABLE services ADD COLUMN is_off BOOLEAN NOT NULL DEFAULT FALSE;
