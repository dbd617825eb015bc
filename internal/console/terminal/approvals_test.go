package terminal

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
)

func TestAnswerMustBeUnambiguous(t *testing.T) {
	s := newServer(t)
	task := s.task(s.thread())
	first, second := s.ask(task, "make\nin /src"), s.ask(task, "ls\r\x1b[2K\u202e\\n")
	u := s.chat("")
	u.sees("   | make\n   | in /src\n")
	u.sees(`| "ls\r\x1b[2K\u202e\\n"`)

	u.send("/yes\n/yes 3\n/yes #1\n/yes 1 2\n/no 1\n")
	u.sees("give the number of an open approval (1, 2)")
	u.sees("Denied 1.")
	assert.Equal(t, store.Denied, s.decision(first))
	assert.Equal(t, store.Undecided, s.decision(second))

	u.send("/yes\n")
	u.sees("Approved 2.")
	assert.Equal(t, store.Approved, s.decision(second))
}

func TestInputThatWasWaitingApprovesNothing(t *testing.T) {
	s := newServer(t)
	id := s.ask(s.task(s.thread()), "make")
	u := s.chat("/yes\n/yes 1\n")
	require.NoError(t, u.exit())
	u.sees("Nothing was decided")
	assert.Equal(t, store.Undecided, s.decision(id))
}

func TestLineBegunBeforeAnApprovalCannotDecideIt(t *testing.T) {
	s := newServer(t)
	u := s.chat("/ye")
	id := s.ask(s.task(s.thread()), "make")
	u.sees("Approval 1")
	u.send("s\n")
	u.sees("appeared after that line was begun")
	assert.Equal(t, store.Undecided, s.decision(id))
}

func TestBareYesDoesNotPassToAReplacement(t *testing.T) {
	s := newServer(t)
	task := s.task(s.thread())
	first := s.ask(task, "ls")
	u := s.chat("")
	u.sees("Approval 1")
	require.NoError(t, s.client().Decide(t.Context(), first, false))
	second := s.ask(task, "make clean")
	u.sees("Approval 1 is no longer open.")
	u.sees("Approval 2")
	u.send("/yes\n")
	u.sees("give the number of an open approval (2)")
	assert.Equal(t, store.Undecided, s.decision(second))
}
