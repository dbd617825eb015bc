package llm

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"superagent/internal/config"
)

// The wire protocols, as the settings name them.
const (
	chatProtocol      = "chat"
	responsesProtocol = "responses"
	anthropicProtocol = "anthropic"
)

const (
	openAIHost    = "api.openai.com"
	anthropicHost = "api.anthropic.com"
)

var (
	protocols = map[string]protocol{
		chatProtocol: callChat, responsesProtocol: callResponses, anthropicProtocol: callAnthropic,
	}

	azureHost       = regexp.MustCompile(`\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$`)
	azureDeployment = regexp.MustCompile(`^(.*/openai)/deployments/([^/]+)$`)
	// azureReasoner is looser than openAIReasoner, since people name their own deployments.
	azureReasoner = regexp.MustCompile(`(?i)(^|[^a-z0-9])(o\d|gpt-?[5-9])`)
	anthropicPath = regexp.MustCompile(`/anthropic(/v1)?$`)
)

// endpoint is where a model's requests go, and in which protocol.
type endpoint struct {
	protocol string
	// base has no query, since the libraries add their paths to its end.
	base, query string
	// model is the name to ask for.
	model string
	azure bool
}

func endpointOf(m config.Model) (endpoint, error) {
	u, err := url.Parse(m.BaseURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return endpoint{}, &Error{Fault: Blocked, Cause: causeAddress, Detail: "base_url must be an http or https URL"}
	}
	e := endpoint{query: u.RawQuery, model: m.Name, azure: atAzure(u)}
	u.RawQuery, u.ForceQuery, u.Fragment = "", false, ""
	base, named := cutProtocolPath(strings.TrimRight(u.String(), "/"))
	e.base = base
	e.protocol = cmp.Or(m.Protocol, named, e.likelyProtocol(u.Hostname()))

	switch deployment := azureDeployment.FindStringSubmatch(e.base); {
	case protocols[e.protocol] == nil:
		detail := fmt.Sprintf("protocol must be chat, responses or anthropic, not %q", m.Protocol)
		return endpoint{}, &Error{Fault: Blocked, Cause: causeSettings, Detail: detail}
	case e.protocol == anthropicProtocol:
		e.base = strings.TrimSuffix(e.base, "/v1") // the library adds it
	case e.protocol == responsesProtocol && e.azure && deployment != nil:
		// Azure serves Responses for the whole resource, where the model's name picks the deployment.
		query, _ := url.ParseQuery(e.query) // What does not parse is of no use to Azure either.
		query.Del("api-version")
		e.base, e.model, e.query = deployment[1]+"/v1", deployment[2], query.Encode()
	}
	return e, nil
}

func atAzure(u *url.URL) bool {
	return azureHost.MatchString(u.Hostname()) || u.Query().Has("api-version")
}

// cutProtocolPath takes a whole address, as providers' consoles show it, back to its base.
func cutProtocolPath(address string) (base, named string) {
	if base, found := strings.CutSuffix(address, "/responses"); found {
		return base, responsesProtocol
	}
	if base, found := strings.CutSuffix(address, "/messages"); found {
		return base, anthropicProtocol
	}
	// This path settles nothing, as Azure shows it for reasoning models too.
	return strings.TrimSuffix(address, "/chat/completions"), ""
}

func (e endpoint) likelyProtocol(host string) string {
	switch {
	case host == anthropicHost || anthropicPath.MatchString(e.base):
		return anthropicProtocol
	case host == openAIHost || e.azure && azureReasoner.MatchString(e.model):
		return responsesProtocol
	}
	return chatProtocol
}
