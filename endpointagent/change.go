package endpointagent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"superagent/endpointagent/internal/redact"
	"superagent/endpointagent/internal/sandbox"
	"superagent/internal/config"
	"superagent/internal/machine"
)

// toolNote matches what tools put in place of text that they leave out, or after it.
var toolNote = regexp.MustCompile(`(?m)\[\d+ (more )?bytes left out\]|^\[…\]\r?$|` +
	`^\[(lines \d+ to \d+ of \d+; read on|your changes keep this file's form)`)

// change is a tool's work on one file. It has the task to itself, so two agents' changes never interleave.
type change struct {
	task     *task
	call     machine.Call
	place    place
	root     *os.Root
	redactor redact.Redactor
}

// planChange asks before it changes anything that a command could not change unasked.
func (a *Agent) planChange(t *task, path, what string, do func(change) (string, error)) (action, error) {
	p, err := a.locate(t, path)
	if err == nil && (inGitDir(path) || inGitDir(p.path())) {
		return action{}, fmt.Errorf("%s belongs to git, and file tools may not change it", path)
	}
	act := action{touches: p.path(), what: "change " + p.path(), do: func(ctx context.Context) machine.Update {
		if gaps := t.gapsIfAbsent(ctx, p.path()); gaps != "" {
			return resultOf("", fmt.Errorf("%s cannot be changed here%s", path, gaps))
		}
		said, err := p.in(func(root *os.Root) (said string, err error) {
			err = a.withTask(ctx, t.ID, func(saved *task) (err error) {
				said, err = do(change{task: saved, call: t.call, place: p, root: root, redactor: a.redactor})
				return err
			})
			return said, err
		})
		if within(a.folders.tempDir(t), p.path()) {
			said += "\n" + ownTemp
		}
		return resultOf(said, err)
	}}
	h := t.homeOf(p.path())
	own := h != nil && h.Source.Plain == ""
	if t.mode == config.Ask && !own || t.mode == config.Sandbox && a.limits(t).Access(p.path()) != sandbox.Write {
		act.question = &machine.Question{Reason: "May this file be changed?", Action: "in " + p.path() + "\n" + what}
	}
	return act, err
}

func (c change) view() *view { return c.task.viewOf(c.call, c.place.path()) }

// parse reads content as the model was shown it, but for the secrets that it has spelled out, and so knows.
func (c change) parse(content []byte, spelled string) (document, error) {
	if strings.Contains(spelled, machine.Mask) {
		return parseDocument(c.place.name, content, c.redactor.Find)
	}
	return parseDocument(c.place.name, content, func(text string) []redact.Span {
		return slices.DeleteFunc(c.redactor.Find(text), func(s redact.Span) bool {
			return strings.Contains(spelled, text[s.From:s.To])
		})
	})
}

// commit saves a file's new content, unless that has gained something that belongs only to a view of a file.
func (c change) commit(before document, content []byte, said string) (string, error) {
	after, err := parseDocument(c.place.name, content, nil)
	if err != nil {
		return "", errors.New("the text has a NUL byte; make a binary file with a command")
	}
	masks := strings.Count(before.text, machine.Mask)
	if strings.Count(after.text, machine.Mask) > masks && (before.has(secret) || c.call.Seen.Mask && masks == 0) {
		return "", errMask
	}
	if note := toolNote.FindString(after.text); note != "" && !toolNote.MatchString(before.text) {
		return "", fmt.Errorf("%q is a tool's note, and no part of a file that you were shown; "+
			"use edit_file, or a command if you mean it", note)
	}
	if before.content != nil && bytes.Equal(content, before.content) {
		return "Nothing changed: the file is so already. Only a command changes its encoding or line endings.", nil
	}
	return said, save(c.root, c.place.name, before.content, content)
}
