// Package calendar reads iCalendar feeds and invitations, finds when their events occur, and writes replies.
package calendar

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/emersion/go-ical"
)

// MaxSize is the most that a calendar may hold.
const MaxSize = 16 << 20

const (
	maxDepth  = 8
	maxParams = 2 << 10
	// maxReported keeps an error short enough to read.
	maxReported = 10
)

// Calendar is a feed or an invitation. It is safe for concurrent use.
type Calendar struct {
	// Method is REQUEST for an invitation, and otherwise REPLY, CANCEL, COUNTER, PUBLISH or empty.
	Method string
	// Events holds each series once, and each changed occurrence of one.
	Events []*Event
	// Unreadable says why each event that is missing from Events could not be read.
	Unreadable []error
}

// Parse reads a calendar. All-day events and times with no zone are placed in home, or if
// that is nil, in the calendar's own zone or UTC. One bad event does not spoil the others.
func Parse(data []byte, home *time.Location) (*Calendar, error) {
	root, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("the calendar cannot be read: %w", err)
	}
	c := &Calendar{Method: strings.ToUpper(text(root, ical.PropMethod))}
	zones := newZones(root, home)
	type identity struct {
		uid        string
		recurrence int64
	}
	places := map[identity]int{}
	for _, child := range root.Children {
		if child.Name != ical.CompEvent {
			continue
		}
		e, err := readEvent(child, zones, c.Method)
		if err != nil {
			c.Unreadable = append(c.Unreadable, eventError(text(child, ical.PropSummary), err))
			continue
		}
		id := identity{e.UID, e.RecurrenceID.Unix()}
		if i, repeated := places[id]; !repeated || e.UID == "" {
			places[id] = len(c.Events)
			c.Events = append(c.Events, e)
		} else if e.Sequence >= c.Events[i].Sequence {
			c.Events[i] = e
		}
	}
	return c, nil
}

func eventError(summary string, err error) error { return fmt.Errorf("event %.80q: %w", summary, err) }

func summarize(problems []error) error {
	if more := len(problems) - maxReported; more > 0 {
		problems = append(problems[:maxReported:maxReported], fmt.Errorf("and %d more", more))
	}
	return errors.Join(problems...)
}

// decode returns one component that holds the contents of every calendar in data.
func decode(data []byte) (root *ical.Component, err error) {
	defer func() { // the decoder panics on some parameters
		if recover() != nil {
			root, err = nil, errors.New("a property has a malformed parameter")
		}
	}()
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is over the limit of %d MB", MaxSize>>20)
	}
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if !bytes.EqualFold(data[:min(len(data), len("BEGIN:VCALENDAR"))], []byte("BEGIN:VCALENDAR")) {
		return nil, errors.New("it does not start with BEGIN:VCALENDAR")
	}
	screened, calendars, err := screen(string(data))
	if err != nil {
		return nil, err
	}
	decoder := ical.NewDecoder(screened)
	for range calendars {
		next, err := decoder.Decode()
		switch {
		case errors.Is(err, io.EOF):
			return nil, errors.New("it is cut short before END:VCALENDAR")
		case err != nil:
			return nil, err
		case root == nil:
			root = next.Component
		default:
			root.Children = append(root.Children, next.Children...)
		}
	}
	return root, nil
}

var unfold = strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "")

// screen applies the limits that the decoder lacks, and counts the calendars. It drops
// the vendors' own properties that are not read here, which are often long or malformed.
func screen(data string) (screened *bytes.Buffer, calendars int, err error) {
	screened = new(bytes.Buffer)
	depth := 0
	for line := range strings.Lines(unfold.Replace(data)) {
		line = strings.TrimSpace(line)
		switch name := strings.ToUpper(line[:max(strings.IndexAny(line, ";:"), 0)]); {
		case name == "BEGIN":
			depth++
			if depth == 1 {
				calendars++
			}
		case name == "END":
			depth--
		case strings.HasPrefix(name, "X-") && name != propHomeZone && name != propBusyStatus:
			continue
		}
		if depth > maxDepth {
			return nil, 0, fmt.Errorf("it is nested more than %d deep", maxDepth)
		}
		if valueStart(line) > maxParams {
			return nil, 0, fmt.Errorf("the parameters of %.20q are over the limit of %d KB", line, maxParams>>10)
		}
		screened.WriteString(line + "\n")
	}
	return screened, calendars, nil
}

func valueStart(line string) int {
	quoted := false
	for i := range len(line) {
		quoted = quoted != (line[i] == '"')
		if line[i] == ':' && !quoted {
			return i
		}
	}
	return len(line)
}

var unescape = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\N`, "\n", `\,`, ",", `\;`, ";", "\x00", "")

// text is more lenient than the library, which stops at a comma that is not escaped.
func text(c *ical.Component, name string) string {
	prop := c.Props.Get(name)
	if prop == nil {
		return ""
	}
	return clean(unescape.Replace(prop.Value))
}

func clean(s string) string { return strings.TrimSpace(strings.ToValidUTF8(s, "\uFFFD")) }
