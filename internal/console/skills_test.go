package console

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/machine"
	"superagent/internal/store"
)

func TestDecliningADraftThatHasSinceBeenApprovedChangesNothing(t *testing.T) {
	s := newSite(t)
	var id string
	s.do(func(tx *store.Tx) { id = tx.Skills.Add(store.Skill{Name: "deploy", State: store.InUse}).ID })
	state := func() (skill store.Skill) {
		s.do(func(tx *store.Tx) { skill, _ = tx.Skills.Find(id) })
		return skill
	}
	operator := s.linked(machine.Operator)

	stale := operator.send("POST", "/skills/"+id+"/drop", "state="+url.QueryEscape(string(store.Proposed)))
	assert.Contains(t, stale.text, "Nothing was changed")
	assert.Equal(t, store.InUse, state().State)

	fresh := operator.send("POST", "/skills/"+id+"/drop", "state="+url.QueryEscape(string(store.InUse)))
	assert.Equal(t, http.StatusSeeOther, fresh.status)
	assert.Equal(t, store.Retired, state().State)
}
