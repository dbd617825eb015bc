package calendar

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/emersion/go-ical"
)

// Reply writes an attendee's answer to an invitation (RFC 5546), to be mailed to e.Organizer.
func (e *Event) Reply(attendee string, answer Answer, comment string, now time.Time) ([]byte, error) {
	invited := slices.IndexFunc(e.Attendees, func(p Person) bool { return strings.EqualFold(p.Addr, attendee) })
	switch {
	case !slices.Contains([]Answer{Accepted, Declined, Tentative}, answer):
		return nil, fmt.Errorf("%q is not one of %s, %s, %s", answer, Accepted, Declined, Tentative)
	case e.UID == "" || e.Organizer.Addr == "":
		return nil, errors.New("the event has no UID or no organizer, so it is not an invitation")
	case e.Cancelled:
		return nil, errors.New("the event is cancelled")
	case invited < 0:
		return nil, fmt.Errorf("%q is not among the event's attendees", attendee)
	}
	event := ical.NewEvent()
	event.Props.SetText(ical.PropUID, printable(e.UID))
	event.Props.SetText(ical.PropSummary, printable(e.Summary))
	event.Props.Set(&ical.Prop{Name: ical.PropSequence, Value: strconv.Itoa(e.Sequence)})
	event.Props.Set(&ical.Prop{Name: ical.PropOrganizer, Value: "mailto:" + e.Organizer.Addr})
	event.Props.Set(&ical.Prop{
		Name: ical.PropAttendee, Value: "mailto:" + e.Attendees[invited].Addr,
		Params: ical.Params{ical.ParamParticipationStatus: {string(answer)}},
	})
	if comment != "" {
		event.Props.SetText(ical.PropComment, printable(comment))
	}
	setTime := func(name string, at time.Time, date bool) {
		switch {
		case at.IsZero():
		case date:
			event.Props.SetDate(name, at)
		default:
			event.Props.SetDateTime(name, at.UTC())
		}
	}
	setTime(ical.PropDateTimeStamp, now, false)
	setTime(ical.PropDateTimeStart, e.Start, e.AllDay)
	setTime(ical.PropDateTimeEnd, e.End, e.AllDay)
	setTime(ical.PropRecurrenceID, e.RecurrenceID, e.replaces.date)

	reply := ical.NewCalendar()
	reply.Props.SetText(ical.PropProductID, "-//superagent//EN")
	reply.Props.SetText(ical.PropVersion, "2.0")
	reply.Props.SetText(ical.PropMethod, "REPLY")
	reply.Children = append(reply.Children, event.Component)
	var out bytes.Buffer
	if err := ical.NewEncoder(&out).Encode(reply); err != nil {
		return nil, fmt.Errorf("write the reply: %w", err)
	}
	return fold(out.String()), nil
}

// printable drops the control characters that iCalendar cannot escape.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// fold keeps lines to 75 bytes, which the encoder does not.
func fold(s string) (out []byte) {
	width := 0
	for _, r := range s {
		if r == '\r' || r == '\n' {
			width = 0
		} else if width += utf8.RuneLen(r); width > 75 {
			out, width = append(out, "\r\n "...), 1+utf8.RuneLen(r)
		}
		out = utf8.AppendRune(out, r)
	}
	return out
}
