package contract_test

import (
	"testing"

	"superagent/internal/config"
	"superagent/internal/llm"
	"superagent/internal/testing/contract"
	"superagent/internal/testing/standin/fakemodel"
)

func TestEachProtocolKeepsTheModelContract(t *testing.T) {
	for protocol, vendor := range map[string]fakemodel.Vendor{
		"chat": fakemodel.OpenAI, "responses": fakemodel.OpenAI, "anthropic": fakemodel.Anthropic,
	} {
		t.Run(protocol, func(t *testing.T) {
			contract.Model(t, func(provider *fakemodel.Server) llm.Model {
				provider.SetVendor(vendor)
				provider.SetKey("key")
				return llm.New(config.Model{BaseURL: provider.URL, APIKey: "key", Name: "model", Protocol: protocol})
			})
		})
	}
}
