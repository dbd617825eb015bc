ALTER TABLE passes ADD COLUMN parent TEXT NOT NULL DEFAULT '';

ALTER TABLE machines ADD COLUMN self_added BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE machines ADD COLUMN revoked_by TEXT NOT NULL DEFAULT '';

CREATE TABLE sealed_choices (
    holder TEXT PRIMARY KEY,
    sealed TEXT NOT NULL
);

-- Until now a model's key was stored in the clear, and free pages may hold earlier ones.
INSERT INTO marks (name, value) SELECT 'model/scrub', 'due' FROM marks WHERE name = 'model/chosen';
