package wire

import "time"

// WatchdogQueue is the Watchdog's own task queue, so that it needs no other worker.
const WatchdogQueue = "watchdog"

// The Watchdog's workflows and activities.
const (
	WatchdogWorkflow = "Watchdog"
	InquiryWorkflow  = "Inquiry"
	PatrolActivity   = "Patrol"
	AnswerActivity   = "Answer"
)

// InquiryPrefix and a thread's id make the id of the workflow that answers maintainers there.
const InquiryPrefix = "watchdog/"

// Patrolled is what one look of the Watchdog came to.
type Patrolled struct {
	// Open counts the open incidents.
	Open int `json:"open"`
	// Next is how long until the next look.
	Next time.Duration `json:"next"`
	// Quiet is set if there is nothing to follow up.
	Quiet bool `json:"quiet,omitempty"`
}
