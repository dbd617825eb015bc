package feishu

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"

	"superagent/internal/service"
)

// Feishu's codes, by what can be done about them. Most come with the status 400, so that says little.
var (
	badToken = []int{99991661, 99991663, 99991671}
	tooFast  = []int{99991400, 230020, 232019, 11232, 11233, 11247}
	// noThreads is for a group or a message that takes only a quoting reply.
	noThreads = []int{230071, 230072}
	// noReplies is for a message that is recalled, deleted, hidden or of a kind that takes no reply.
	noReplies = []int{230011, 230019, 230050, 230054, 230110, 230111}
)

const stillSending = 230049

// failure says what an answer refused, if anything.
func failure(r request, answer *larkcore.ApiResp) *service.Error {
	var said larkcore.CodeError
	_ = json.Unmarshal(answer.RawBody, &said) // a proxy's page has no code
	if said.Code == 0 && answer.StatusCode == http.StatusOK && json.Valid(answer.RawBody) {
		return nil
	}
	failed := &service.Error{Err: fmt.Errorf("%s %s: %w", r.method, r.path, said)}
	if said.Code == 0 {
		failed.Err = fmt.Errorf("%s %s: status %d, and no answer of Feishu's", r.method, r.path, answer.StatusCode)
	}
	switch {
	case answer.StatusCode == http.StatusTooManyRequests || slices.Contains(tooFast, said.Code):
		seconds, _ := strconv.Atoi(answer.Header.Get("X-Ogw-Ratelimit-Reset")) // a chat's own limit comes with none
		failed.Settled, failed.RetryAfter = true, time.Duration(min(max(seconds, 1), 60))*time.Second
	case said.Code == 0 || said.Code == stillSending || answer.StatusCode >= http.StatusInternalServerError:
	default:
		failed.Settled, failed.Final = true, !slices.Contains(badToken, said.Code)
	}
	return failed
}

// refused reports whether err is Feishu's answer with one of some codes.
func refused(err error, codes ...int) bool {
	said, ok := errors.AsType[larkcore.CodeError](err)
	return ok && slices.Contains(codes, said.Code)
}

// notEditable reports whether err is for a message that is over 14 days old, or is no card.
func notEditable(err error) bool {
	return refused(err, 230031, 230054) || (refused(err, 230001) && strings.Contains(err.Error(), "NOT a card"))
}

// passing returns err if trying again may help.
func passing(err error) error {
	if service.IsFinal(err) {
		return nil
	}
	return err
}
