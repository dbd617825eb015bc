// Package machine is the contract between the server and a machine worker.
//
// Activities carry only a call's id. The machine fetches the call, and hands in
// its outcome, over a Link, so commands and files stay out of workflow histories.
package machine

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Local is the name of the machine inside the server.
const Local = "local"

// Operator is the person who runs the server and owns the machine Local.
const Operator = "operator"

// Queue names the task queue that a machine polls.
func Queue(name string) string { return "machine/" + name }

// The activities of a machine. Each takes a call's id and returns a few words
// for the history, and each has updated the call over the Link when it succeeds.
const (
	// StartActivity carries out a call. It leaves the call Asking, Running or Done.
	StartActivity = "StartCall"
	// WaitActivity follows a Running job until it is Done.
	WaitActivity = "WaitJob"
	// StopActivity ends a job, or makes sure that it never starts, and leaves it Done.
	StopActivity = "StopJob"
)

// NotWanted is what an activity returns for a call that it has left as it was.
const NotWanted = "not wanted"

// HasEnded reports whether an activity's few words are the outcome of its call.
func HasEnded(said string) bool {
	return said != NotWanted && said != string(Running) && said != string(Asking)
}

const (
	// Grace is how long StartActivity waits for a job before it says Running.
	Grace = 3 * time.Second
	// HeartbeatTimeout is how long an activity may go without a heartbeat.
	HeartbeatTimeout = 10 * time.Second
	// WaitHeartbeat replaces it for WaitActivity, which may last hours, since Temporal Cloud bills each beat.
	// A worker that has restarted is sent its jobs again at once: see Profile.Started.
	WaitHeartbeat = time.Minute
	// MaxOutput is the most text that one Update carries.
	MaxOutput = 1 << 20
)

// Link is a machine's way to the server. It reaches only that machine's calls.
type Link interface {
	// Confirm fetches a call just before it runs.
	Confirm(ctx context.Context, id string) (Call, error)
	// Update records what became of a call. Repeating it is harmless.
	Update(ctx context.Context, id string, u Update) error
	// Read has the server read a call's PDF, Word or Excel file, so that no machine needs a parser. It keeps nothing.
	Read(ctx context.Context, id string, document File) (Reading, error)
	// Hello says what the machine is like: at its start, and whenever that changes.
	Hello(ctx context.Context, p Profile) error
	// Decide passes on what the owner said at the machine itself to a call's question.
	Decide(ctx context.Context, id string, answer Scope) error
	// Cancel ends the task of a call, on the word of the owner at the machine.
	Cancel(ctx context.Context, id string) error
}

// Call is one use of a tool on a machine.
type Call struct {
	ID string `json:"id"`
	// Task owns the folder in which the call runs. A subagent shares its parent's.
	Task string `json:"task"`
	// Wanted is false once the call is cancelled, done, or waiting for approval.
	Wanted bool            `json:"wanted"`
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args"`
	// People are all who have instructed the task, the requester first.
	People []Person `json:"people"`
	// Approved is the Question.Action that the owner agreed to, if any.
	Approved string `json:"approved,omitempty"`
	// Hosts are the owner's answers to the questions of a Running job.
	Hosts []HostAnswer `json:"hosts,omitempty"`
	// Permit is their latest answer to a Running coding agent.
	Permit Permit `json:"permit,omitzero"`
	// Links are the addresses that trusted people gave the task, for FetchTool.
	Links []string `json:"links,omitempty"`
	// File is the attachment that SaveFileTool puts in the task's folder.
	File *File `json:"file,omitempty"`
	// Seen is what the model that made the call was shown of files.
	Seen Seen `json:"seen,omitzero"`
	// Git says what the task works on.
	Git Git `json:"git"`
	// Title is the task's, for the machine's own log.
	Title string `json:"title,omitempty"`
	// Confined is set for work that nobody with authority asked for.
	Confined bool `json:"confined,omitempty"`
	// Ended is set once the task is over, after which its folder may be cleared away.
	Ended bool `json:"ended,omitempty"`
	// Chore is set on an unfinished call that the server or a person made, of which no model hears.
	Chore bool `json:"chore,omitempty"`
}

// Git is the server's word on a task's repository. No model writes it.
type Git struct {
	// Repo is owner/name, or empty for the machine's first root. URL is where to clone it.
	Repo string `json:"repo,omitempty"`
	URL  string `json:"url,omitempty"`
	// Branch is the task's own, and starts with BranchPrefix.
	Branch string `json:"branch"`
	// Pull is a pull request whose head the task starts from, or zero.
	Pull int `json:"pull,omitempty"`
	// Stranger is set if Pull is from the fork of someone with no say in the repository or the task.
	Stranger bool `json:"stranger,omitempty"`
	// PushBranch replaces Branch on the remote when Pull's author asked for commits
	// there. PushURL is then its repository, if that is a fork.
	PushBranch string `json:"push_branch,omitempty"`
	PushURL    string `json:"push_url,omitempty"`
	// NoForge is set if no pull request follows a push, which is then the owner's to approve.
	NoForge bool `json:"no_forge,omitempty"`
}

// BranchPrefix starts the name of every task's branch.
const BranchPrefix = "superagent/"

// Pushed is what a push left on the remote.
type Pushed struct {
	// Repo is owner/name, from the remote's address.
	Repo   string `json:"repo"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

// Person is someone who instructs a task.
type Person struct {
	// ID is a name from the settings, Operator, or else the person's only handle.
	ID string `json:"id"`
	// Handles look like "slack:U123", "github:octocat" and "mail:a@example.com".
	Handles []string `json:"handles,omitempty"`
	// Name is what they call themselves, if ID is a handle.
	Name string `json:"name,omitempty"`
	// Admitted is set if the owner has let this person direct this call, or all of the task until it ends.
	Admitted bool `json:"admitted,omitempty"`
}

func (p Person) String() string {
	if p.Name == "" {
		return p.ID
	}
	return fmt.Sprintf("%.60s (%s)", p.Name, p.ID)
}

// State is how far a call has come on its machine.
type State string

// The states that a machine reports.
const (
	Asking  State = "asking"
	Running State = "running"
	Done    State = "done"
)

// Update is a machine's word on a call.
type Update struct {
	State State `json:"state"`
	// Question is set when the state is Asking, or when a Running job wants a host or a permission.
	Question *Question `json:"question,omitempty"`
	// Withdrawn is the Question.Permit of a request that a Running coding agent has taken back.
	Withdrawn int `json:"withdrawn,omitempty"`
	// Outcome is a few words on how it ended: "exit 0", "stopped", "refused".
	Outcome string `json:"outcome,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	// Output is valid UTF-8 without NUL: the head and tail, if there was more than MaxOutput.
	Output string `json:"output,omitempty"`
	// Image is set when the file that was read is a picture.
	Image *Image `json:"image,omitempty"`
	// File is what SendFileTool has read.
	File *File `json:"file,omitempty"`
	// Guide is what the task should know of where it works, such as its branch and
	// the repository's instructions. Each part comes once, with the first call that it concerns.
	Guide string `json:"guide,omitempty"`
	// GuideFor is the folder in which it holds. Instructs is set if it has instructions that are new to the task.
	GuideFor  string `json:"guide_for,omitempty"`
	Instructs bool   `json:"instructs,omitempty"`
	// Folder is where the task works on this machine, for a person who takes over.
	Folder string `json:"folder,omitempty"`
	// Pushed is set by a push that succeeded.
	Pushed *Pushed `json:"pushed,omitempty"`
}
