package cluster

import (
	"context"
	"errors"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"superagent/internal/temporal/wire"
)

// HasLabels reports whether the namespace has the workflows' search attributes. It fails only if Temporal cannot say.
func HasLabels(ctx context.Context, c client.Client) (bool, error) {
	query := strings.Join(wire.LabelNames, " = '' AND ") + " = ''"
	_, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})
	if _, unknown := errors.AsType[*serviceerror.InvalidArgument](err); unknown {
		return false, nil
	}
	return err == nil, err
}

// AddLabels asks for them. They take a while to spread. On a server that is not ours, an admin adds them.
func AddLabels(ctx context.Context, c client.Client, namespace string) error {
	_, err := c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
		Namespace: namespace, SearchAttributes: LabelTypes(),
	})
	return err
}

// LabelTypes is how a namespace lists those attributes.
func LabelTypes() map[string]enums.IndexedValueType {
	types := map[string]enums.IndexedValueType{}
	for _, name := range wire.LabelNames {
		types[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
	}
	return types
}
