package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"superagent/internal/config"
	"superagent/internal/service/slack"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/work"
)

// Requests that the Router dispatches, and that a task meets without a command.
const (
	doNothing = "run: nothing"
	askBack   = "run: once I have answered"
)

const channel = "C0SHOP"

// instant is a model that answers at once, and notes when it first saw each message and task.
type instant struct {
	// before, if set, may hold an answer up.
	before func(context.Context, scripted.Turn)

	routerCalls, questions, sent atomic.Int64
	firstBytes                   atomic.Int64
	// seen is keyed by a message's tag, or a task's id.
	seen sync.Map
}

func (m *instant) script(ctx context.Context, r fakemodel.Request) fakemodel.Response {
	// Only what is new is read, so that a long transcript does not slow the stand-in.
	for i, message := range slices.Backward(r.Messages) {
		if message.Role == "assistant" {
			r.Messages = r.Messages[i:]
			break
		}
	}
	t := scripted.Read(r)
	if t.IsRouter() {
		m.routerCalls.Add(1)
		m.firstBytes.CompareAndSwap(0, int64(r.Bytes))
	}
	for _, line := range t.New {
		if _, tag, tagged := strings.Cut(line.Text, " # "); tagged && line.Kind == "trigger" {
			m.seen.LoadOrStore(tag, r.At)
		}
		if t.IsTask() {
			m.seen.LoadOrStore(line.Task, r.At)
		}
	}
	if m.before != nil {
		m.before(ctx, t)
	}
	switch {
	case t.IsTask() && t.Has("trigger", doNothing):
		return scripted.Do(scripted.Report("done", "There was nothing to do."))
	case t.IsTask() && t.Has("trigger", askBack):
		m.questions.Add(1)
		return scripted.Do(scripted.Report("question", "Shall I go ahead?"))
	}
	return scripted.Plain(t)
}

func (m *instant) sawAt(key string) (time.Time, bool) {
	value, _ := m.seen.Load(key)
	at, seen := value.(time.Time)
	return at, seen
}

// team is a server with the instant model.
type team struct {
	*server
	*instant
}

func (r *run) withTeam(ctx context.Context, m *instant, fn func(team) error) error {
	return r.withServer(ctx, m.script, config.Models{}, func(s *server) error { return fn(team{s, m}) })
}

// message is from one of ten people, and ends in a tag that a shell takes for a comment.
func (t team) message(text string) fakeslack.Message {
	n := t.sent.Add(1)
	return fakeslack.Message{Channel: channel, User: person(int(n)), Text: fmt.Sprintf("%s # m%d", text, n)}
}

func person(n int) string { return fmt.Sprint("U0PERSON", n%10) }

func tagOf(m fakeslack.Message) string {
	_, tag, _ := strings.Cut(m.Text, " # ")
	return tag
}

func (t team) mention(text string) (fakeslack.Message, error) {
	return t.Slack.Say(t.message(fakeslack.Mention + " " + text))
}

func (t team) mentionAll(n int, text string) (threads []fakeslack.Message, err error) {
	for range n {
		thread, err := t.mention(text)
		if err != nil {
			return nil, err
		}
		threads = append(threads, thread)
	}
	return threads, nil
}

// ask says something, and waits for the reply.
func (t team) ask(ctx context.Context, text string) error {
	thread, err := t.mention(text)
	if err == nil {
		_, err = t.lastReply(ctx, thread)
	}
	return err
}

// lastReply waits for a reply in each thread, and returns when the last of those came.
func (s *server) lastReply(ctx context.Context, threads ...fakeslack.Message) (last time.Time, err error) {
	for _, thread := range threads {
		if err := s.await(ctx, "a reply", func() bool { return len(s.Slack.Replies(thread)) > 0 }); err != nil {
			return last, err
		}
		if at := s.Slack.Replies(thread)[0].At; at.After(last) {
			last = at
		}
	}
	return last, nil
}

// holdJobs has n more tasks each wait for a running job, until release. Jobs outlive
// their server, so these read a pipe that closes when this process ends, however it ends.
func (t team) holdJobs(ctx context.Context, n int) (threads []fakeslack.Message, release func(), err error) {
	path := filepath.Join(t.dir, store.NewID("pipe-"))
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, nil, err
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	release = func() { _, _ = os.Remove(path), pipe.Close() }
	t.undo = append(t.undo, release)
	if threads, err = t.mentionAll(n, "run: cat '"+path+"'"); err != nil {
		return nil, nil, err
	}
	for _, thread := range threads {
		err := t.awaitStore(ctx, "a job to start", func(tx *store.Tx) bool {
			return slices.ContainsFunc(tasksIn(tx, thread), func(task store.Task) bool {
				return work.Waiting(tx, task).Kind == work.JobWait
			})
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return threads, release, nil
}

func tasksIn(tx *store.Tx, first fakeslack.Message) []store.Task {
	thread, _ := tx.Threads.At(slack.Source, first.Channel, first.TS)
	return tx.Tasks.In(thread.ID)
}
