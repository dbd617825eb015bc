package email

import (
	"net/textproto"
	"regexp"
	"slices"
	"strings"
)

// Two of the values of Message.Automated.
const (
	DeliveryReport = "a delivery report"
	ByProgram      = "sent by a program"
)

var unattended = regexp.MustCompile(
	`^((mailer-daemon|postmaster|bounces?)([+=-].*)?|` +
		`(.*[._+-])?(no[._-]?reply|do[._-]?not[._-]?reply|bounces)([._+-].*)?)@[^@]*$`)

// Unattended reports whether an address is one that no person reads.
func Unattended(addr string) bool { return unattended.MatchString(lower(addr)) }

// automated follows RFC 3834, and the customs of servers that do not.
func automated(h textproto.MIMEHeader, from string) string {
	word := func(name string) string {
		first, _, _ := strings.Cut(lower(h.Get(name)), ";")
		first, _, _ = strings.Cut(strings.TrimSpace(first), " ")
		return first
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return len(h.Values(name)) > 0 })
	}
	// Outlook names the mailbox whose rule sent a mail. If that is not the author's, the rule has redirected it.
	const outlookRule = "X-MS-Exchange-Inbox-Rules-Loop"
	byRule := has(outlookRule)
	switch {
	case word("Content-Type") == "multipart/report" || has("X-Failed-Recipients") ||
		strings.HasPrefix(from, "mailer-daemon@"):
		return DeliveryReport
	case word("Auto-Submitted") == "auto-replied" || word("Precedence") == "auto_reply" ||
		has("X-Autoreply", "X-Autorespond") || (byRule && word(outlookRule) == from):
		return "an automatic reply"
	case has("List-Id", "List-Unsubscribe", "List-Post") ||
		slices.Contains([]string{"bulk", "list", "junk"}, word("Precedence")):
		return "list or bulk mail"
	case (has("Auto-Submitted") && word("Auto-Submitted") != "no") || word("Return-Path") == "<>" ||
		word("X-Auto-Response-Suppress") == "all" || byRule:
		return ByProgram
	case Unattended(from):
		return "from an address that takes no replies"
	}
	return ""
}
