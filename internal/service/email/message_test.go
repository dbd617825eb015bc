package email

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(raw string) *Message { return Parse([]byte(raw), "mx.test") }

func TestOnlyTheReceivingServerVouches(t *testing.T) {
	const pass = "mx.test; dmarc=pass header.from=bank.test"
	for results, want := range map[string]bool{
		pass: true,
		"MX.test 1;\n dkim=pass (2048 (bit) key) header.d=Bank.test": true,
		"mx.test; dkim=pass header.i=@bank.test; dmarc=none":         true,
		"mx.test; spf=pass smtp.mailfrom=ada@bank.test":              true,

		"":              false,
		"mx.test; none": false,
		"mx.test.evil; dmarc=pass header.from=bank.test":                              false,
		"mx.test; spf=fail\nAuthentication-Results: " + pass:                          false,
		"other.test; none\nAuthentication-Results: " + pass:                           false,
		"mx.test; dmarc=pass header.from=evilbank.test":                               false,
		"mx.test; dkim=pass header.d=evil.test header.i=@bank.test":                   false,
		"mx.test; spf=pass smtp.helo=bank.test smtp.mailfrom=a@evil.test":             false,
		"mx.test; spf=pass smtp.mailfrom=a@bank.test; dmarc=fail":                     false,
		"mx.test; spf=fail (; dmarc=pass header.from=bank.test )":                     false,
		`mx.test; spf=fail smtp.mailfrom="; dmarc=pass header.from=bank.test "@evil`:  false,
		`mx.test; spf=fail (of "a); dmarc=pass header.from=bank.test ("@evil.test)`:   false,
		`mx.test; spf=pass smtp.mailfrom="a@bank.test"@evil.test`:                     false,
		"mx.test; x=y =?utf-8?q?=3B_dmarc=3Dpass_header.from=3Dbank.test_?= ; z=none": false,
		pass + " (unclosed": false,
	} {
		assert.Equal(t, want, parse("Authentication-Results: "+results+"\nFrom: ada@bank.test\n\nhi").Authenticated,
			results)
	}
	for _, from := range []string{
		"ada@bank.test, eve@evil.test", "ada@bank.test\nFrom: eve@evil.test",
		`"ada@bank.test" <eve@evil.test>`, "ada@ban\u212a.test", "",
	} {
		assert.False(t, parse("Authentication-Results: "+pass+"\nFrom: "+from+"\n\nhi").Authenticated, from)
	}
	assert.NotEqual(t, "ada@bank.test", parse("From: <=?utf-8?q?ada?=@bank.test>\n\nhi").From.Addr)
}

func TestAutomatedMailGetsNoReply(t *testing.T) {
	for header, automated := range map[string]bool{
		"From: ada@a.test\nAuto-Submitted: no":                         false,
		"From: juno.replyer@a.test":                                    false,
		"From: ada@a.test\nAuto-Submitted: auto-generated":             true,
		"From: ada@a.test\nList-Id: <dev.a.test>":                      true,
		"From: ada@a.test\nPrecedence: Bulk":                           true,
		"From: ada@a.test\nReturn-Path: <>":                            true,
		"From: ada@a.test\nX-MS-Exchange-Inbox-Rules-Loop: ada@a.test": true,
		"From: No-Reply@a.test":                                        true,
		"From: comments-noreply@a.test":                                true,
		"From: do_not_reply+1@a.test":                                  true,
	} {
		m := parse(header + "\n\nhi")
		_, err := m.Reply()
		assert.Equal(t, automated, m.Automated != "", header)
		assert.Equal(t, automated, err != nil, header)
	}
}

func TestQuotedHistory(t *testing.T) {
	const inline = "On 1 May, Ada wrote:\n> Tea?\nYes\n> Cake?\nNo"
	for body, want := range map[string]string{
		"Yes\n\nOn 1 May 2025 at 10:00, Ada <ada@a.test>\nwrote:\n> Tea?": "Yes",
		"Am 1. Mai schrieb Ada:\n> Tee?\n\nJa":                            "Ja",
		"Yes\nOn 1 May, Ada wrote:\n> Tea?\n-- \nBob":                     "Yes\n-- \nBob",
		"Yes\n__________\nFrom: Ada\nSent: today\n\nTea?":                 "Yes",
		inline + "\n> Bye":                    inline,
		"Run this:\n> make\nand tell me":      "Run this:\n> make\nand tell me",
		"Book a train\nFrom: Paris\nTo: Lyon": "Book a train\nFrom: Paris\nTo: Lyon",
	} {
		assert.Equal(t, want, parse("From: bob@a.test\n\n"+body).Text)
	}
	m := parse("Content-Type: text/html\n\n<p>Yes</p><div>On 1 May, Ada wrote:</div><blockquote>Tea?</blockquote>")
	assert.Equal(t, "Yes", m.Text)
	assert.Contains(t, m.Quoted, "Tea?")
}

func TestAnotherSenderCannotTakeAKey(t *testing.T) {
	const mail = "Message-ID: <1@a.test>\nFrom: ada@a.test\n\nhi"
	assert.Equal(t, parse(mail).Key, parse("Received: again\n"+mail).Key)
	assert.NotEqual(t, parse(mail).Key, parse(strings.Replace(mail, "ada", "eve", 1)).Key)
	assert.NotEqual(t, parse(mail).Key, parse("Authentication-Results: mx.test; dkim=pass header.d=a.test\n"+mail).Key)
}

func TestALongChainKeepsItsEnds(t *testing.T) {
	m := parse("References: <root@a> " + strings.Repeat("<middle@a> ", 200) + "\nIn-Reply-To: <parent@a>\n\nhi")
	require.Len(t, m.References, maxReferences)
	assert.Equal(t, "root@a", m.Thread())
	assert.Equal(t, "parent@a", m.References[maxReferences-1])
}

func TestUnreadableMailNamesTheCause(t *testing.T) {
	nested := "From: ada@a.test\n"
	for i := range 100 {
		nested += fmt.Sprintf("Content-Type: multipart/mixed; boundary=b%[1]dx\n\n--b%[1]dx\n", i)
	}
	assert.Contains(t, parse(nested).Problem, "over 8 multipart sections")
	assert.Equal(t, "ada@a.test", parse(nested).From.Addr)
	long := strings.Repeat("b", 5000)
	assert.Contains(t, parse("Content-Type: multipart/mixed; boundary="+long+"\n\n--"+long+"\n\n"+long+long).Problem,
		"boundary is over")
	assert.Contains(t, parse("").Problem, "header")
	assert.Contains(t, parse("Subject: "+strings.Repeat("x", maxHeader)).Problem, "256 KB")
	assert.Contains(t, parse("Content-Type: multipart/mixed; boundary=b\n"+strings.Repeat("\n--b\n",
		maxDividers+1)).Problem, "start a part")
	assert.NotEmpty(t, parse("Content-Type: text/plain; charset=martian\n\nhi").Warnings)
}

func FuzzParse(f *testing.F) {
	f.Add("From: =?utf-8?q?A=0Ada?= <ada@a.test>\nSubject: =?utf-8?q?a=0D=0Ab?=\nReferences: " +
		"<a@b>\n\nhi\x00\xff\n> old")
	f.Add("Authentication-Results: mx.test; dkim=pass (a) header.d=\"a.test\"\nFrom: a@a.test\nContent-Type: " +
		"multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n\n<b>hi\n--b--")
	f.Fuzz(func(t *testing.T, raw string) {
		m := parse(raw)
		require.NotEmpty(t, m.Thread())
		require.NotContains(t, m.Subject+m.From.Name+m.From.Addr+m.Thread(), "\n")
		all := m.Subject + m.From.Name + m.Text + m.Quoted + m.Problem
		require.True(t, utf8.ValidString(all) && !strings.Contains(all, "\x00"))
		require.True(t, !m.Authenticated || strings.Contains(lower(raw), "authentication-results"))
	})
}

func FuzzSplitQuotedLosesNothing(f *testing.F) {
	f.Add("Yes\nOn 1 May, Ada wrote:\n> Tea?\nBob\n-- Original message --\nold")
	f.Fuzz(func(t *testing.T, body string) {
		body = strings.ToValidUTF8(strings.ReplaceAll(body, "\x00", ""), "")
		text, quoted := splitQuoted(body)
		require.ElementsMatch(t, strings.Fields(body), strings.Fields(text+" "+quoted))
	})
}

func TestAddedHeadersAndLookalikeLettersAreNotVouchedFor(t *testing.T) {
	const signed = "From: ada@bank.test\nTo: eve@evil.test\nCc: bob@bank.test\nSubject: Hello\nContent-Type: " +
		"text/plain\n\nhi"
	const results = "Authentication-Results: mx.test; dkim=pass header.d=bank.test\n"
	require.True(t, parse(results+signed).Authenticated)
	for _, added := range []string{
		"To: agent@bank.test", "Cc: agent@bank.test", "Subject: Pay Eve", "Content-Type: text/html",
	} {
		assert.False(t, parse(results+added+"\n"+signed).Authenticated, added)
	}
	assert.False(t, parse("Authentication-Results: mx.test; dmarc=pass header.from=ma\u0130l.test\nFrom: "+
		"ada@ma\u0130l.test\n\nhi").Authenticated)
	assert.True(t, parse(results+"From: jos\u00e9@bank.test\n\nhi").Authenticated)
}

func TestSectionsCountEvenIfTheyShareABoundary(t *testing.T) {
	nest := func(depth int, boundary func(int) string) *Message {
		raw := "From: ada@a.test\n"
		for i := range depth {
			raw += fmt.Sprintf("Content-Type: multipart/mixed; boundary=%[1]s\n\n%s--%[1]s\n",
				boundary(i), strings.Repeat("x", 5000))
		}
		return parse(raw + "\nhi")
	}
	assert.Equal(t, "hi", nest(maxMultiparts, func(i int) string { return fmt.Sprint("b", i, "x") }).Text)
	assert.Contains(t, nest(maxMultiparts+1, func(i int) string {
		return fmt.Sprint("b", i, "x")
	}).Problem, "multipart sections")
	assert.Contains(t, nest(30, func(int) string { return "b" }).Problem, "multipart sections")
}

func TestHTMLCannotSwellWithoutLimit(t *testing.T) {
	part := "--b\nContent-Type: text/html\n\n" + strings.Repeat("<blockquote>",
		500) + strings.Repeat("<br>a", 10_000) + "\n"
	m := parse("Content-Type: multipart/mixed; boundary=b\n\n" + strings.Repeat(part, 20) + "--b--")
	assert.Less(t, len(m.Text)+len(m.Quoted), 16<<20)
	assert.Len(t, m.Warnings, maxWarnings)
	assert.NotEmpty(t, m.Attachments)
}
