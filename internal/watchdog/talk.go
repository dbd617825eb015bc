package watchdog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"

	"superagent/internal/config"
	"superagent/internal/llm"
	"superagent/internal/machine"
	"superagent/internal/policy/prompts"
	"superagent/internal/store"
	"superagent/internal/temporal/heartbeat"
	"superagent/internal/view"
	"superagent/internal/work"
)

const (
	// A turn has at most maxSteps model calls of maxCalls tool calls each, and is tried maxTries times.
	maxSteps = 8
	maxCalls = 10
	maxTries = 3
	// It remembers the exchanges of its thread, so many and for so long.
	remembered   = 6
	rememberedTo = 12 * time.Hour
	stepTime     = 90 * time.Second
)

// turn is the answering of one question. Nothing of it is stored until it ends, so it can safely run twice.
type turn struct {
	*Watchdog
	question store.Inquiry
	// scope is what may be shown where the answer goes.
	scope view.Scope
	// draft is the policy as its tools have left it.
	base  store.Policy
	draft config.Policy
}

// tool is something that the Watchdog's model can do.
type tool struct {
	llm.Tool
	run func(*turn, context.Context, string) (string, error)
	// clean is set if its results hold only the words of code and of maintainers. Any other taints the turn.
	clean bool
}

func define[Args any](name, description string, run func(*turn, context.Context, Args) (string, error)) tool {
	spec, read := llm.Define[Args](name, description)
	return tool{Tool: spec, run: func(t *turn, ctx context.Context, text string) (string, error) {
		args, err := read(text)
		if err != nil {
			return "", err
		}
		return run(t, ctx, args)
	}}
}

var tools = slices.Concat(readingTools(), policyTools())

// Answer answers the next question in a thread, and reports whether there was one.
func (w *Watchdog) Answer(ctx context.Context, thread string) (found bool, err error) {
	defer heartbeat.Keep(ctx)()
	var (
		t        = &turn{Watchdog: w}
		messages []llm.Message
	)
	err = w.Store.Do(ctx, func(tx *store.Tx) {
		t.question, found = tx.Inquiries.Next(thread)
		if found && !work.AnswerPlainly(tx, t.question, work.WatchdogAffords(tx, w.Settings.Budgets)) {
			messages = t.begin(tx)
		}
	})
	if err == nil && messages != nil {
		err = t.answer(ctx, messages)
	}
	if err == nil {
		w.send(ctx, thread)
	}
	return found, err
}

// begin returns the conversation so far.
func (t *turn) begin(tx *store.Tx) (messages []llm.Message) {
	thread := tx.Threads.Get(t.question.Thread)
	t.scope, t.base = view.ScopeOf(tx, thread.ID), tx.Policies.Current()
	t.scope.All, t.draft = thread.Source == store.API &&
		tx.Triggers.Get(t.question.ID).Person == machine.Operator, t.base.Policy.V
	asked := func(q store.Inquiry) string {
		said := tx.Triggers.Get(q.ID)
		// A forwarded message, a file and a pasted log all come on lines of their own.
		t.question.Tainted = t.question.Tainted || q.Tainted || strings.HasPrefix(said.Text, ">") ||
			strings.Contains(said.Text, "\n")
		return view.Line{
			ID: said.ID, Kind: "question", From: said.Person,
			At: stamp(said.At), Text: view.Clip(said.Text, t.room()/4),
		}.String()
	}
	for _, q := range tx.Inquiries.In(thread.ID, remembered) {
		if q.AnsweredAt > tx.Now.Add(-rememberedTo) {
			messages = append(messages, llm.Message{Role: llm.User, Text: asked(q)},
				llm.Message{Role: llm.Assistant, Text: q.Answer})
		}
	}
	policy := view.Line{
		ID: fmt.Sprint("version ", t.base.Version), Kind: "policy", Text: policyText(t.draft), Nearby: changes(tx),
	}
	return append(messages, llm.Message{
		Role: llm.User, Text: view.Join([]view.Line{
			{ID: "now", Kind: "status", At: stamp(tx.Now), Text: status(tx)}, policy,
		}) + "\n" + asked(t.question),
	})
}

// status says in code's own words how things stand.
func status(tx *store.Tx) string {
	text := fmt.Sprintf("Active tasks: %d. Open incidents: %d.", tx.Backlog().Tasks, len(tx.Incidents.Open()))
	if halt := work.Halt(tx, store.Router); halt.Kind != work.NoWait {
		text += " The Router waits for " + halt.String() + "."
	}
	return text
}

// answer ends in an answer even with no model, since that is when one is most wanted.
func (t *turn) answer(ctx context.Context, messages []llm.Message) error {
	text, err := t.converse(ctx, messages)
	failure, modelFailed := errors.AsType[*llm.Error](err)
	if err != nil && (!modelFailed || (failure.Fault == llm.Transient && activity.GetInfo(ctx).Attempt < maxTries)) {
		if modelFailed {
			return errors.New(failure.Cause) // the provider's own words may quote the prompt
		}
		return err
	}
	return t.Store.Do(context.WithoutCancel(ctx), func(tx *store.Tx) {
		var change *store.Proposal
		if modelFailed {
			text, t.question.Tainted = "I cannot look into that: "+failure.Cause+". "+status(tx), true
			open := tx.Incidents.Open()
			for _, i := range open[:min(len(open), maxLines)] {
				text += "\n" + noticeOf(i)
			}
		} else if work.PolicyText(t.draft) != work.PolicyText(t.base.Policy.V) {
			change = &store.Proposal{Base: t.base.Version, Policy: t.draft}
		}
		t.question.Answer = view.Clip(text, 3000)
		work.AnswerInquiry(tx, t.question, change)
	})
}

func (t *turn) converse(ctx context.Context, messages []llm.Message) (string, error) {
	req := llm.Request{System: prompts.Watchdog, Messages: messages, Conversation: work.Watchdog}
	for _, tool := range tools {
		req.Tools = append(req.Tools, tool.Tool)
	}
	for range maxSteps {
		message, err := t.think(ctx, req, stepTime)
		if err != nil || len(message.Calls) == 0 {
			return cmp.Or(strings.TrimSpace(message.Text), "I have nothing to add."), err
		}
		req.Messages = append(req.Messages, message)
		for i, call := range message.Calls {
			result, err := t.use(ctx, call, i)
			if err != nil {
				result = view.Line{ID: call.ID, Kind: "error", Text: err.Error()}.String()
			}
			req.Messages = append(req.Messages, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: result})
		}
	}
	t.draft = t.base.Policy.V // it may be half made
	return fmt.Sprintf("I found no answer in %d steps, and changed nothing. Please ask something narrower.",
		maxSteps), nil
}

func (t *turn) use(ctx context.Context, call llm.Call, nth int) (string, error) {
	i := slices.IndexFunc(tools, func(tool tool) bool { return tool.Name == call.Name })
	switch {
	case i < 0:
		return "", fmt.Errorf("there is no tool named %q", call.Name)
	case nth >= maxCalls:
		return "", fmt.Errorf("only the first %d calls of an answer are carried out", maxCalls)
	}
	t.question.Tainted = t.question.Tainted || !tools[i].clean
	return tools[i].run(t, ctx, call.Args)
}
