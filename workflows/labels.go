package workflows

import (
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"superagent/internal/temporal/wire"
)

// label brings the workflow's search attributes up to date. A history from before there were any has
// agendas with no labels, so it replays with no such command.
func label(ctx workflow.Context, labels wire.Labels) error {
	now, changed := workflow.GetTypedSearchAttributes(ctx), []temporal.SearchAttributeUpdate{}
	for _, a := range attributes(labels) {
		if value, _ := now.GetKeyword(a.key); value != a.value {
			changed = append(changed, a.key.ValueSet(a.value))
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx, changed...)
}

func startingLabels(labels wire.Labels) temporal.SearchAttributes {
	var all []temporal.SearchAttributeUpdate
	for _, a := range attributes(labels) {
		all = append(all, a.key.ValueSet(a.value))
	}
	return temporal.NewSearchAttributes(all...)
}

type attribute struct {
	key   temporal.SearchAttributeKeyKeyword
	value string
}

func attributes(l wire.Labels) []attribute {
	return slices.DeleteFunc([]attribute{
		{temporal.NewSearchAttributeKeyKeyword(wire.AudienceLabel), l.Audience},
		{temporal.NewSearchAttributeKeyKeyword(wire.AskerLabel), l.Asker},
		{temporal.NewSearchAttributeKeyKeyword(wire.MachineLabel), l.Machine},
		{temporal.NewSearchAttributeKeyKeyword(wire.StateLabel), l.State},
	}, func(a attribute) bool { return a.value == "" })
}
