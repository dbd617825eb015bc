package llm

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"
)

const (
	// shortIDLength letters and digits make an id that every vendor takes, and the only kind that Mistral does.
	shortIDLength = 9
	// longestID and longestName are OpenAI's limits.
	longestID   = 40
	longestName = 64
)

var (
	shortIDForm = regexp.MustCompile(`^[A-Za-z0-9]{9}$`)
	notInName   = regexp.MustCompile(`[^A-Za-z0-9_-]`)
)

// repairCalls gives each new call arguments, and an id that is unique in the conversation.
func repairCalls(calls []Call, history []Message) {
	taken := map[string]bool{"": true}
	for _, m := range history {
		for _, c := range m.Calls {
			taken[c.ID] = true
		}
	}
	for i := range calls {
		c := &calls[i]
		for taken[c.ID] {
			c.ID = rand.Text()[:shortIDLength]
		}
		taken[c.ID] = true
		if args := strings.TrimSpace(c.Args); args == "" || args == "null" {
			c.Args = "{}"
		}
	}
}

// shortID maps an id to the same short one every time, which keeps the provider's cache warm.
func shortID(id string) string {
	if shortIDForm.MatchString(id) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return base32.StdEncoding.EncodeToString(sum[:])[:shortIDLength]
}

func sendableID(id string) string {
	if len(id) > longestID || notInName.MatchString(id) {
		return shortID(id)
	}
	return id
}

// parameters gives a tool without a schema the empty one that providers demand.
func (t Tool) parameters() json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

func (t Tool) definition() openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.parameters()}
}

func sendableText(text string) string {
	if strings.TrimSpace(text) == "" {
		return emptyText
	}
	return text
}

// sendableArgs wraps what is not a JSON object. Providers refuse a history that
// holds such a call, yet the model should see what it wrote.
func sendableArgs(args string) string {
	trimmed := strings.TrimSpace(args)
	switch {
	case trimmed == "":
		return "{}"
	case trimmed[0] == '{' && json.Valid([]byte(args)):
		return args
	}
	quoted, _ := json.Marshal(args)
	return `{"invalid_arguments":` + string(quoted) + `}`
}

// sendableName does the same for the name of a tool that the model made up.
func sendableName(name string) string {
	if name == "" {
		return "unnamed"
	}
	name = notInName.ReplaceAllString(name, "_")
	return name[:min(len(name), longestName)]
}
