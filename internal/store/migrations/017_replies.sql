CREATE INDEX posts_by_ref ON posts (ref);
CREATE INDEX threads_in_order ON threads (source, place, seq);
