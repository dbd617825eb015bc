package view

import (
	"encoding/json"
	"strconv"
	"strings"
)

// FirstUnread returns the line at which JobWithin cut a file's text off, if it did. That is 0 if it names none.
func FirstUnread(told string) (line int, cut bool) {
	var l Line
	if json.Unmarshal([]byte(told), &l) != nil || l.More == "" {
		return 0, false
	}
	_, number, _ := strings.Cut(l.More, "line=")
	line, _ = strconv.Atoi(number)
	return line, true
}
