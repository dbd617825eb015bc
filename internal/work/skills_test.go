package work

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

var kept = Settings{Maintainers: []string{"slack:UMAX"}}

// teaches has a new task draft the skill deploy.
func (s *scene) teaches(e Event, instructions string) store.Skill {
	task := s.start(e)
	skill, err := kept.ProposeSkill(s.tx, task.ID, s.tx.Mail.InstructionsTo(task.ID, 1)[0].Trigger,
		store.Skill{Name: "deploy", Description: "Deploys: use it\nfor a release.", Instructions: instructions})
	require.NoError(s, err)
	return skill
}

func (s *scene) answers(person string, answer machine.Scope) {
	open := s.tx.Approvals.Open(person)
	require.Len(s, open, 1)
	require.NoError(s, kept.Decide(s.tx, open[0].ID, person, answer))
}

// opens returns what an audience's models read under an id.
func (s *scene) opens(audience, id string) string {
	line, err := view.Recall(s.tx, view.ScopeOfAudience(audience), id, 0)
	return fmt.Sprint(line, err)
}

func TestASkillGuidesNobodyUntilAMaintainerApprovesIt(t *testing.T) {
	inScene(t, func(s *scene) {
		first := s.teaches(request("teach", "1"), "Run make ship.")
		assert.NotContains(t, s.opens(store.Team, first.ID), "make ship")
		assert.NotContains(t, s.opens(store.Team, "skills"), "deploy")
		assert.Empty(t, s.tx.Approvals.Open(first.Person))
		assert.Equal(t, "---\nname: deploy\ndescription: 'Deploys: use it for a release.'\n---\n\nRun make ship.\n",
			s.tx.Approvals.Open("slack:UMAX")[0].Action)

		card := s.tx.Approvals.Open("slack:UMAX")[0].ID
		require.ErrorIs(t, Settings{}.Decide(s.tx, card, "slack:UMAX", machine.Once), ErrNotOwner, "no longer one")
		s.answers("slack:UMAX", machine.Once)
		assert.Empty(t, s.tx.Approvals.Open(machine.Operator), "one answer is enough")
		assert.Contains(t, s.opens(anas, first.ID), "make ship")
		assert.NotContains(t, s.opens(store.GuestAudience("slack", "C2"), first.ID), "deploy")
		assert.Contains(t, s.posts(first.Thread), "The skill deploy is now in use.")

		second := s.teaches(request("again", "2"), "Run make sink.")
		assert.Equal(t, 2, second.Version)
		assert.Contains(t, s.opens(store.Team, second.ID), "make ship")
		s.answers(machine.Operator, machine.Never)
		assert.Contains(t, s.opens(store.Team, second.ID), "make ship")

		s.teaches(request("once more", "3"), "Run make float.")
		s.teaches(request("and more", "4"), "Run make sail.")
		s.answers(machine.Operator, machine.Once)
		assert.Contains(t, s.opens(store.Team, first.ID), "make sail", "an old id opens the version in use")
		assert.Len(t, s.tx.Skills.Of(store.Team, store.InUse), 1)

		used, _ := s.tx.Skills.VersionIn(store.InUse, first)
		require.NoError(t, DropSkill(s.tx, machine.Operator, used))
		assert.Contains(t, s.opens(store.Team, first.ID), "not in use")
	})
}

func TestAPrivateSkillIsItsAskersAlone(t *testing.T) {
	inScene(t, func(s *scene) {
		skill := s.teaches(saidIn("D1", anas, "teach"), "Use my own key.")
		assert.Empty(t, s.tx.Approvals.Open("slack:UMAX"))
		assert.Empty(t, s.tx.Approvals.Open(machine.Operator))
		s.answers("slack:UANA", machine.Once)
		assert.Contains(t, s.opens(anas, "skills"), "deploy")
		assert.NotContains(t, s.opens(store.Team, "skills")+s.opens(store.Team, skill.ID), "deploy")
		assert.Empty(t, s.tx.Skills.For(store.Reader{Person: "slack:UMAX"}, store.Latest, 10))

		own := store.PersonAudience("ana")
		s.tx.Skills.Add(store.Skill{Audience: own, Name: "deploy", State: store.InUse, Instructions: "Older."})
		s.tx.MergePeople("slack:UANA", "ana")
		assert.Contains(t, s.opens(own, skill.ID), "Use my own key.")
		assert.Len(t, s.tx.Skills.Of(own, store.InUse), 1)
		assert.Len(t, s.tx.Skills.Versions(store.Skill{Audience: own, Name: "deploy"}, 10), 2)
	})
}

func TestAnEditOfASkillUndoesNoVersionUnseen(t *testing.T) {
	inScene(t, func(s *scene) {
		draft := s.teaches(request("teach", "1"), "One.")
		used, err := UseSkill(s.tx, "slack:UMAX", draft, 1)
		require.NoError(t, err)
		assert.Equal(t, draft.ID, used.ID, "unchanged, it is the draft that is approved")
		assert.Empty(t, s.tx.Approvals.Open(machine.Operator))

		draft.Instructions = "Two."
		for range 2 { // a retry is no conflict
			used, err = UseSkill(s.tx, "slack:UMAX", draft, 1)
			require.NoError(t, err)
			assert.Equal(t, 2, used.Version)
		}
		draft.Instructions = "Three."
		_, err = UseSkill(s.tx, machine.Operator, draft, 1)
		require.ErrorIs(t, err, ErrSkillMoved)
		assert.Contains(t, s.opens(store.Team, draft.ID), "Two.")
	})
}

func TestASkillKeepsToItsFormatAndNeedsAPersonsWord(t *testing.T) {
	inScene(t, func(s *scene) {
		task := s.start(request("teach", "1"))
		asked := s.tx.Mail.InstructionsTo(task.ID, 1)[0].Trigger
		propose := func(source, name, description, instructions string) error {
			_, err := kept.ProposeSkill(s.tx, task.ID, source,
				store.Skill{Name: name, Description: description, Instructions: instructions})
			return err
		}
		for _, name := range []string{"", "Deploy", "-a", "a--b", "a b", "a\n", strings.Repeat("a", 65)} {
			require.ErrorContains(t, propose(asked, name, "d", "i"), "name")
		}
		require.ErrorContains(t, propose(asked, "a", strings.Repeat("字", 1025), "i"), "description")
		require.ErrorContains(t, propose(asked, "a", "d", " \n"), "instructions")
		require.ErrorContains(t, propose("trg_none", "a", "d", "i"), "cite a trigger")
		for i := range maxSkills {
			require.NoError(t, propose(asked, fmt.Sprint("s", i), strings.Repeat("字", 1024), "i"))
		}
		require.ErrorContains(t, propose(asked, "more", "d", "i"), "the limit")
		require.NoError(t, propose(asked, "s1", "d", "i"))
	})
}
