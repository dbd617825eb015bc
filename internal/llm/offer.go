package llm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// maxTools is OpenAI's limit, and the lowest that is common.
const maxTools = 128

var (
	errRefusedTool = errors.New("the model's provider refuses its definition")
	errTooMany     = fmt.Errorf("a model takes at most %d tools", maxTools)

	// schemaSigns pick out the servers that report a bad schema as a fault of their own.
	schemaSigns = signs(`schema`, `grammar`, `template`)
	plainTool   = Tool{Name: probeTool, Description: "Does nothing."}
)

// refusedTools remembers the foreign tools that a provider will not take.
type refusedTools struct {
	// searching lets one call find out for all that failed together.
	searching sync.Mutex
	sums      sync.Map
}

func sumOf(t Tool) [sha256.Size]byte {
	return sha256.Sum256([]byte(t.Name + "\n" + t.Description + "\n" + string(t.Schema)))
}

func (r *refusedTools) has(t Tool) bool {
	_, found := r.sums.Load(sumOf(t))
	return found
}

// offer repairs or leaves out the foreign tools that the provider would refuse. It tells the
// model, and returns the same news for the log.
func (r *refusedTools) offer(req Request) (_ Request, notes []string) {
	var tools []Tool
	var missing []string
	for _, t := range req.Tools {
		if !t.Foreign {
			tools = append(tools, t)
			continue
		}
		t, changed, err := repaired(t)
		switch {
		case err != nil:
		case r.has(t):
			err = errRefusedTool
		case len(tools) >= maxTools:
			err = errTooMany
		}
		if err != nil {
			missing = append(missing, fmt.Sprintf("The tool %s is left out: %v.", t.Name, err))
			continue
		}
		if changed {
			notes = append(notes, fmt.Sprintf("The schema of the tool %s was repaired.", t.Name))
		}
		tools = append(tools, t)
	}
	req.Tools = tools
	if missing != nil {
		req.System += "\n\n" + strings.Join(missing, "\n")
	}
	return req, append(notes, missing...)
}

// mayBlameTools reports whether a tool's definition could have caused a failure.
func mayBlameTools(err error) bool {
	p, ok := errors.AsType[*problem](err)
	if !ok {
		return false
	}
	_, cause := p.fault()
	return cause == causeRefused || cause == causeSettings || cause == causeOutage && schemaSigns.MatchString(p.text())
}

// findRefusedTools reports whether any of these tools is foreign and now known to be refused.
// Providers each have rules of their own and seldom name the tool, so it asks them, half by half.
func (c *client) findRefusedTools(ctx context.Context, tools []Tool) (found bool, used Usage) {
	foreign := slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return !t.Foreign })
	if len(foreign) == 0 {
		return false, used
	}
	c.refused.searching.Lock()
	defer c.refused.searching.Unlock()
	if slices.ContainsFunc(foreign, c.refused.has) {
		return true, used
	}
	try := func(tools ...Tool) error {
		trial := Request{Messages: []Message{{Role: User, Text: "Say OK."}}, Tools: tools}
		answer, err := c.attempt(ctx, trial, quirks(c.quirks.Load()))
		used = used.plus(answer.Usage)
		return err
	}
	if try(plainTool) != nil {
		return false, used // it refuses more than odd tools
	}
	for suspects := [][]Tool{foreign}; len(suspects) > 0; suspects = suspects[1:] {
		switch some := suspects[0]; {
		case !mayBlameTools(try(some...)):
		case len(some) == 1:
			c.refused.sums.Store(sumOf(some[0]), true)
			found = true
		default:
			suspects = append(suspects, some[:len(some)/2], some[len(some)/2:])
		}
	}
	return found, used
}
