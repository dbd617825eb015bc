// Package wire is what workflows, activities and the relay say to each other
// through Temporal. All of it is recorded in histories, so it holds ids and
// short summaries, and changes only in ways that old histories can replay.
package wire

import "time"

// AgentsQueue is the task queue of every workflow, and of the Outbox's activity.
const AgentsQueue = "agents"

// RouterQueue names the Router's own queue beside a model's, so that it never waits behind tasks.
func RouterQueue(modelQueue string) string { return modelQueue + "/router" }

// The workflow types. The Router's id is "router", and a task's is its own id.
const (
	RouterWorkflow = "Router"
	TaskWorkflow   = "Task"
	OutboxWorkflow = "Outbox"
	// A schedule's own workflow has its id. One that recurs starts an Occurrence each time.
	ScheduleWorkflow   = "Schedule"
	OccurrenceWorkflow = "Occurrence"
)

// OutboxID is the workflow id of a thread's Outbox.
func OutboxID(thread string) string { return "outbox/" + thread }

// WakeSignal tells a workflow to look at the store. It carries a []Reason. Losing or repeating those changes nothing.
const WakeSignal = "wake"

// Reason is why a workflow was woken.
type Reason struct {
	ID      string `json:"id,omitempty"`
	Summary string `json:"summary"`
	// Agenda comes with a signal's last reason, if all that it asks for is a step.
	Agenda *Agenda `json:"agenda,omitempty"`
}

// The server's activities.
const (
	LookActivity         = "Look"
	StepActivity         = "Step"
	ParkActivity         = "Park"
	MarkStartedActivity  = "MarkStarted"
	FailCallActivity     = "FailCall"
	CancelTaskActivity   = "CancelTask"
	ServeActivity        = "Serve"
	FollowPeerActivity   = "FollowPeer"
	KeepScheduleActivity = "KeepSchedule"
	FireActivity         = "Fire"
	DeliverActivity      = "Deliver"
)

const (
	// StepHeartbeat is how soon the death of a worker in mid-step is noticed.
	StepHeartbeat = 10 * time.Second
	// PostClaim is how long an attempt has a post to itself.
	PostClaim = 12 * time.Second
	// CallExpiry is how long a call waits for its machine.
	CallExpiry = 7 * 24 * time.Hour
)

// Agenda is what the store says that an agent should be doing.
type Agenda struct {
	// Status says so in a few words.
	Status string `json:"status"`
	// StepOn is the queue on which to take a step, if one is due.
	StepOn string `json:"step_on,omitempty"`
	// Step says what that step is about, in a few words.
	Step string `json:"step,omitempty"`
	// Low puts the step behind others that wait for the model.
	Low   bool    `json:"low,omitempty"`
	Calls []Call  `json:"calls,omitempty"`
	Start []Start `json:"start,omitempty"`
	// WakeIn is when to look again even if nothing happens.
	WakeIn time.Duration `json:"wake_in,omitempty"`
	// Ended is set when a task is over and has no job left to stop.
	Ended bool `json:"ended,omitempty"`
	// MaxEvents is the history length at which to continue as new.
	MaxEvents int    `json:"max_events"`
	Labels    Labels `json:"labels,omitzero"`
	// Then follows if there is one call, which ends at its start, and nothing else happens. It is a step or the end.
	Then *Agenda `json:"then,omitempty"`
}

// Call is the next activity that a tool call needs.
type Call struct {
	ID       string `json:"id"`
	Tool     string `json:"tool"`
	Activity string `json:"activity"`
	Queue    string `json:"queue"`
	// Round tells a start after an approval from the one that asked for it, and one worker's wait from the last's.
	Round int `json:"round,omitempty"`
}

// MaxStarts is the most tasks that one agenda starts.
const MaxStarts = 10

// Start is a task that needs a workflow.
type Start struct {
	Task    string `json:"task"`
	Title   string `json:"title"`
	Details string `json:"details"`
	Wanted  int    `json:"wanted"`
	Labels  Labels `json:"labels,omitzero"`
	// First is the task's agenda, if all that it asks for is a step.
	First *Agenda `json:"first,omitempty"`
}

// Stepped is what a step read and did.
type Stepped struct {
	// N is the number of the agent's last committed step.
	N    int      `json:"n"`
	Read []string `json:"read,omitempty"`
	Did  []string `json:"did,omitempty"`
	// Next is the agent's agenda after the step.
	Next *Agenda `json:"next,omitempty"`
}

// Parking is a step that could not be taken.
type Parking struct {
	Agent string `json:"agent"`
	// Cause is fit for a chat.
	Cause string `json:"cause"`
	// RetryAfter is how long the provider asked us to wait, or zero.
	RetryAfter time.Duration `json:"retry_after,omitempty"`
}

// ModelFailure is the type of a step's error when the model is to blame. Its details are a Parking.
const ModelFailure = "ModelFailure"

// CallFailure is a call that its machine never answered.
type CallFailure struct {
	Call    Call `json:"call"`
	Expired bool `json:"expired,omitempty"`
}

// Delivered is what the Outbox's activity did.
type Delivered struct {
	Post    string `json:"post,omitempty"`
	Outcome string `json:"outcome"`
	// More says that a post is pending, and Last that none is.
	More bool `json:"more,omitempty"`
	Last bool `json:"last,omitempty"`
}

// Firing is one time that a recurring schedule fell due.
type Firing struct {
	Schedule string    `json:"schedule"`
	At       time.Time `json:"at"`
}
