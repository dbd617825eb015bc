CREATE INDEX posts_by_ref ON posts (ref);
