ALTER TABLE approvals ADD COLUMN host TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN scope TEXT NOT NULL DEFAULT '';
UPDATE approvals SET scope = 'never' WHERE state = 'denied';
UPDATE approvals SET scope = 'once' WHERE state = 'approved';
-- Those who have been let direct a running task keep that until it ends.
UPDATE approvals SET scope = 'task'
WHERE state = 'approved' AND action = '' AND task IN (SELECT id FROM tasks WHERE status = 'active');
UPDATE approvals SET host = q.host, scope = q.scope FROM host_questions q WHERE q.id = approvals.id;
DROP TABLE host_questions;
