package llm

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
)

const (
	causeKey      = "the API key was refused"
	causeAccess   = "the model provider denied access"
	causeBalance  = "the model account is out of credit"
	causeModel    = "the model or its address is unknown"
	causeAddress  = "the model's address is wrong"
	causeTLS      = "the model provider's certificate is not trusted"
	causeSettings = "the model does not work with these settings"
	causeForm     = "the model provider wants requests in another form"
	causeOverflow = "the conversation is too long for the model"
	causeFilter   = "the model provider's content filter refused the request"
	causeRefused  = "the model provider refused the request"
	causeRate     = "the model provider is limiting requests"
	causeOutage   = "the model provider is failing"
	causeNetwork  = "the model provider cannot be reached"
	causeStall    = "the model stopped answering"
	causeSlow     = "the model did not finish its answer in time"
	causeEndless  = "the model's answer went on without end"
	causeCut      = "the model's answer was cut off"
	causeGarbled  = "the model's answer was garbled"

	longestDetail = 600
)

var (
	// "Exceeded your current quota" is no sign: Gemini says it of a rate limit.
	balanceSigns = signs(`insufficient[_ ](quota|balance|credits)`, `credit_balance_exhausted`, `spend_limit_exceeded`,
		`usage_limit_exceeded`, `billing_(hard_limit|not_active)`, `credit balance is too low`,
		`spend_limit_reached`, `reached your specified (workspace )?api usage limits`)
	overflowSigns = signs(`context_length_exceeded`, `exceed_context_size`, `maximum (context|prompt) length`,
		`exceeds? (the )?(available )?context (window|size|limit)`, `(prompt|input) is too long`,
		`input token count.*exceeds`, `reduce the length of the messages`, `longer than the maximum model length`,
		`exceeded model token limit`, `context (size|length) (has been )?exceeded`, `greater than the context length`)
	keySigns = signs(`invalid_api_key`, `authentication_error`,
		`api key not valid`, `valid api key`, `incorrect api key`, `api key expired`)
	modelSigns = signs(`model_not_found`, `model_decommissioned`,
		`model not exist`, `invalid[_ ]model`, `not a valid model`, `unknown model`, `supported api model names`)
	filterSigns  = signs(`content_policy`, `content_filter`, `content exists risk`, `was flagged`, `invalid_prompt`)
	garbledSigns = signs(`tool_use_failed`, `output_parse_failed`)
	rateSigns    = signs(`rate[_ -]limit`, `slow_down`)
	// No change to the conversation mends these, so they must not look like a refusal of its content.
	settingsSigns = signs(`unsupported_(value|parameter)`,
		`reasoning.effort`, `max_(completion_|output_)?tokens`, `does not support (tools|thinking)`,
		`tool.choice.* requires`, `requires --jinja`,
		`invalid schema for function`, `must be verified`, `location is not supported`,
		`output_config`, `effort (level|parameter)`, `thinking\.type`)

	// Providers quote a refused key with its middle starred out.
	maskedKey = regexp.MustCompile(`[\w-]*\*{4,}[\w-]*`)
)

func signs(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?is)` + strings.Join(patterns, "|"))
}

// classify says what a failed call needs, whatever the protocol. The Detail is not yet redacted.
func classify(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if p, ok := errors.AsType[*problem](err); ok {
		fault, cause := p.fault()
		return &Error{Fault: fault, Cause: cause, Detail: p.message, RetryAfter: p.wait}
	}
	failure := &Error{Fault: Transient, Cause: causeNetwork, Detail: err.Error()}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		failure.Fault, failure.Cause = Blocked, causeTLS
	} else if _, ok := errors.AsType[*json.MarshalerError](err); ok {
		failure.Fault, failure.Cause = Blocked, causeSettings
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		failure.Cause = causeCut
	}
	return failure
}

func garbled(err error, data []byte) *Error {
	return &Error{Fault: Transient, Cause: causeGarbled, Detail: err.Error() + ": " + string(data)}
}

func (p *problem) fault() (Fault, string) {
	says := func(sign *regexp.Regexp) bool { return sign.MatchString(p.text()) }
	switch {
	case p.status == http.StatusPaymentRequired || says(balanceSigns):
		return Blocked, causeBalance
	case p.status == http.StatusUnauthorized || says(keySigns):
		return Blocked, causeKey
	case p.status == http.StatusTooManyRequests:
		return Transient, causeRate
	case says(garbledSigns):
		return Transient, causeGarbled
	case p.status == http.StatusRequestEntityTooLarge || says(overflowSigns):
		return Overflow, causeOverflow
	case says(filterSigns):
		return Refused, causeFilter
	case p.status == http.StatusNotFound || says(modelSigns):
		return Blocked, causeModel
	case p.status == http.StatusForbidden || p.status == http.StatusProxyAuthRequired:
		return Blocked, causeAccess
	case says(rateSigns):
		return Transient, causeRate
	case p.inBand, p.status >= http.StatusInternalServerError:
		// An error inside a response comes after the request itself was accepted.
		return Transient, causeOutage
	case p.status < http.StatusBadRequest || p.status == http.StatusMethodNotAllowed:
		return Blocked, causeAddress
	case says(settingsSigns):
		return Blocked, causeSettings
	case p.status == http.StatusBadRequest || p.status == http.StatusUnprocessableEntity:
		return Refused, causeRefused
	}
	return Transient, causeOutage
}

// redact shortens only after it has removed the key, so that no half of a key is left.
func redact(detail, key string) string {
	if key != "" {
		detail = strings.ReplaceAll(detail, key, "[key]")
	}
	detail = maskedKey.ReplaceAllString(detail, "[key]")
	if len(detail) > longestDetail {
		detail = detail[:longestDetail] + "…"
	}
	return strings.ToValidUTF8(detail, "")
}
