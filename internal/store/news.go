package store

// News is what one transaction added, of the things that an operator follows.
type News struct {
	Triggers []Trigger
	Actions  []Action
	Tasks    []Task
	Reports  []Report
	Posts    []Post
}

// Observe has fn told of what this process commits. Call it before the store is shared.
func (s *Store) Observe(fn func(News)) { s.observer = fn }

func (n *News) add(row any) {
	switch row := row.(type) {
	case Trigger:
		n.Triggers = append(n.Triggers, row)
	case Action:
		n.Actions = append(n.Actions, row)
	case Task:
		n.Tasks = append(n.Tasks, row)
	case Report:
		n.Reports = append(n.Reports, row)
	case Post:
		n.Posts = append(n.Posts, row)
	}
}
