package cluster

import (
	"context"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"superagent/internal/temporal/wire"
)

// HasLabels reports whether the namespace has the workflows' search attributes. If not, it asks for them.
// They take a while to spread, so only a later call says yes. Temporal Cloud refuses, and there an admin adds them.
func HasLabels(ctx context.Context, c client.Client, namespace string) bool {
	query := strings.Join(wire.LabelNames, " = '' AND ") + " = ''"
	if _, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query}); err == nil {
		return true
	}
	_, _ = c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
		Namespace: namespace, SearchAttributes: LabelTypes(),
	})
	return false
}

// LabelTypes is how a namespace lists those attributes.
func LabelTypes() map[string]enums.IndexedValueType {
	types := map[string]enums.IndexedValueType{}
	for _, name := range wire.LabelNames {
		types[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
	}
	return types
}
