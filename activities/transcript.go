package activities

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"superagent/internal/config"
	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/work"
)

// transcript is an agent's conversation up to its frozen step. It is made of whole
// exchanges, so wherever it is cut, every call keeps its result.
type transcript struct {
	agent  store.Agent
	policy config.Policy
	mcp    []tool
	// mayWait is set for a task that has something to wait for, and so may answer with no call.
	mayWait bool
	// recap stands in for the steps that were compacted.
	recap string
	past  []exchange
	// next is the frozen step, and mail the rows that it reads.
	next store.Step
	mail []store.Mail
	// images are keyed by the step that brought them. Only tasks are shown any.
	images map[int][]llm.Image
}

// maxImages is how many of the latest images stay in view.
const maxImages = 8

func loadImages(tx *store.Tx, agent store.Agent) map[int][]llm.Image {
	images := map[int][]llm.Image{}
	if agent.ID == store.Router {
		return images
	}
	for _, image := range slices.Backward(tx.ImagesAfter(agent.ID, agent.Compacted, maxImages)) {
		if data, err := base64.StdEncoding.DecodeString(image.Base64); err == nil {
			images[image.Step] = append(images[image.Step], llm.Image{MimeType: image.MimeType, Data: data})
		}
	}
	return images
}

// exchange is one committed step.
type exchange struct {
	n       int
	input   string
	answer  llm.Message
	results []store.Result
	size    int
}

func loadTranscript(tx *store.Tx, id string) (transcript, error) {
	t := transcript{agent: tx.Agent(id), policy: tx.Policy().Policy.V, mcp: mcpTools(tx, id)}
	t.mayWait = id != store.Router && work.MayWait(tx, id)
	if t.agent.Compacted > 0 {
		t.recap = tx.Step(id, t.agent.Compacted).Summary
	}
	t.images = loadImages(tx, t.agent)
	results := tx.ResultsAfter(id, t.agent.Compacted)
	for _, step := range tx.StepsAfter(id, t.agent.Compacted) {
		if step.N > t.agent.Step {
			t.next, t.mail = step, tx.MailOfStep(id, step.N)
			break
		}
		e := exchange{n: step.N, input: step.Input, size: len(step.Input) + len(step.Answer)}
		if err := json.Unmarshal([]byte(step.Answer), &e.answer); err != nil {
			return t, fmt.Errorf("read step %d of %s: %w", step.N, id, err)
		}
		for ; len(results) > 0 && results[0].Step == step.N; results = results[1:] {
			e.results, e.size = append(e.results, results[0]), e.size+len(results[0].Told)
		}
		t.past = append(t.past, e)
	}
	return t, nil
}

func (t transcript) size() int {
	size := len(t.recap) + len(t.next.Input)
	for _, e := range t.past {
		size += e.size
	}
	return size
}

func (t transcript) messages() []llm.Message {
	messages := hear(nil, t.recap)
	for _, e := range t.past {
		messages = append(hear(messages, e.input, t.images[e.n]...), e.answer)
		for _, r := range e.results {
			messages = append(messages, llm.Message{Role: llm.ToolResult, CallID: r.Ref, Text: r.Told})
		}
	}
	return hear(messages, t.next.Input, t.images[t.next.N]...)
}

// hear adds lines as a user message. Some chat templates refuse two of those in a row.
func hear(messages []llm.Message, lines string, images ...llm.Image) []llm.Message {
	switch last := len(messages) - 1; {
	case lines == "":
		return messages
	case last >= 0 && messages[last].Role == llm.User:
		messages[last].Text += "\n" + lines
		messages[last].Images = append(messages[last].Images, images...)
		return messages
	}
	return append(messages, llm.Message{Role: llm.User, Text: lines, Images: images})
}
