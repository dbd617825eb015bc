package activities

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/policy/prompts"
	"superagent/internal/service"
	"superagent/internal/service/github"
)

func TestPromptsNameOnlyTheToolsOnOffer(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	bare := New(config.Server{}, nil, Services{}, log)
	full := New(config.Server{Calendars: []config.Calendar{{}}},
		nil, Services{Forges: service.Forges{new(github.Client)}}, log)
	for _, pair := range [][2]*role{{bare.task, full.task}, {bare.router, full.router}} {
		told := pair[0].prompt(config.Policy{})
		for _, tool := range pair[0].tools {
			told += tool.Description + string(tool.Schema)
		}
		for _, name := range namesOf(pair[1].tools) {
			if slices.Contains(namesOf(pair[0].tools), name) {
				continue
			}
			if !strings.Contains(name, "_") { // it is an ordinary word too
				name = "`" + name + "`"
			}
			assert.NotContains(t, told, name)
		}
	}
	assert.Equal(t, prompts.InForce(config.Prompts{}).Task, full.task.prompt(config.Policy{}))
	assert.Contains(t, bare.task.prompt(config.Policy{}), "commit it with `run`")
	own := config.Policy{Prompts: config.Prompts{Task: "Never `review` on a Friday, or delete data."}}
	assert.Equal(t, own.Prompts.Task, bare.task.prompt(own))
}
