package redact

// Knows reports whether text holds a known value. Shapes do not count: tests and examples are full of them.
func (r Redactor) Knows(text string) bool { return len(r.known(text)) > 0 }
