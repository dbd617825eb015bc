package email

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

// recorded holds what each mail says. An ellipsis stands for the middle of a long text.
var recorded = map[string]struct {
	from, subject, date, thread, text, quoted, files, automated string
	calendars                                                   int
}{
	"enmime_html-only-inline": {from: "james@makita.skynet", subject: "MIME test 1", date: "2012-10-13 22:33:07",
		thread: "4E2E5A48-1A2C-4450-8663-D41B451DA93E@makita.skynet",
		text:   "Test of HTML section", files: "favicon.png"},
	"enmime_mime-signed": {
		from: "jamehi03@jamehi03lx.noa.com", subject: "Multipart Signed", date: "2012-10-19 19:22:49",
		thread: "5081A889.3020108@jamehi03lx.noa.com", text: "Section one\n\nSection two", files: "signature.asc",
	},
	"enmime_qp-utf8-header": {
		from: "jamehi03@jamehi03lx.noa.com", subject: "MIME UTF8 Test ¢ More Text", date: "2012-10-19 19:22:49",
		thread: "5081A889.3020108@jamehi03lx.noa.com",
		text:   "Lorem ipsum dolor sit amet, consectetur adipiscing elit. Nullam venenatis…non nibh odio.",
	},
	"james_invite_counter": {
		from: "test1@linagora.com", subject: "New Time Proposed: New event from Test: lole",
		date:   "2018-03-13 14:36:08",
		thread: "AM5P190MB03542A58E344C68475A951AFD20@AM5P190MB0354.EURP190.PROD.OUTLOOK.COM",
		text:   "Will be better for me, thx", calendars: 1,
	},
	"james_invite_forwarded": {from: "duprat@linagora.com", date: "2017-01-19 19:36:37",
		subject: "Fwd: Invitation: (Aucun objet) - ven. 20 janv. 2017 14:00 - 15:00 (CET) (aduprat@linagora.com)",
		thread:  "001a114380a6a260d105467765ab@google.com",
		quoted:  "-------- Message trans…aduprat@linagora.com", calendars: 2},
	"james_invite_reply": {from: "fromuser@localhost.com", subject: "Any subject", date: "2017-07-26 08:34:02",
		thread: "2d0fa16c-4c37-58de-1acc-50b5f6a23a60@localhost.com", calendars: 1},
	"mail_attachment_message_rfc822": {from: "foo@example.com", subject: "testing", date: "2005-06-06 20:21:22",
		thread: "9169D984-4E0B-45EF-82D4-8F5E53AD7012@example.com",
		text:   "This is the first part.", files: "ForwardedMessage.eml"},
	"mail_attachment_only_email": {
		from: "rfinnie@domain.dom", subject: "this message JUST contains an attachment", date: "2003-10-24 05:40:49",
		thread: "1066974048.4264.62.camel@localhost", files: "blah.gz",
	},
	"mail_basic_email": {from: "test@lindsaar.net", subject: "Testing 123", date: "2008-11-22 04:04:59",
		thread: "6B7EC235-5B17-4CA8-B2B8-39290DEB43A3@test.lindsaar.net",
		text:   "Plain email.\n\nHope it works well!\n\nMikel"},
	"mail_euc_kr": {from: "jamis@37signals.com", subject: "NOTE: 한국말로 하는 것", date: "2005-05-02 22:07:05",
		thread: "d3b8cf8e49f04480850c28713a1f473e@37signals.com",
		text:   "대부분의 마찬가지로, 우리는 하나님을 믿습니다.\n\n제 이름은 Jamis입니다."},
	"mail_japanese_iso_2022": {from: "raasdnil@gmail.com", subject: "まみむめも", text: "すみません。"},
	"mail_ks_c_5601-1987": {
		from: "from@example.com", subject: "test", date: "2014-05-28 08:18:19", thread: "from@example.com", text: "스티해",
	},
	"mail_raw_email_reply": {from: "xxxxxxxx@xxx.org", subject: "Re: Test reply email", date: "2007-11-18 08:56:07",
		thread: "473FF3B8.9020707@xxx.org", text: "Message body"},
	"mail_raw_email_with_bad_date": {from: "subventive@vodtravel.com", subject: "Microsoft Vlsta…0ff Retai|",
		thread: "000001c81a67$a4450700$0100007f@localhost", text: "hotnewsoft . com"},
	"mail_report_422": {
		from: "mailer-daemon@tppppp.com.au", subject: "Warning: could not send message for past 8 hours",
		date:   "2008-01-16 16:40:52",
		thread: "200801161640.m0GFZ1c3009410@mail11.ttttt.com.au",
		text:   "*****…believed to be clean.", files: "unnamed unnamed", automated: "a delivery report",
	},
	"mail_utf8_headers": {from: "jdöe@mächine.example", subject: "Säying Hello", text: "body"},
	"postalmime_invite_google": {
		from: "andris@postalsys.com", subject: "Invitation: Test event ⏰ @ Thu…(andris@ethereal.email)",
		date:   "2024-04-11 06:19:44",
		thread: "calendar-7791cb16-a4f3-43ae-a9a0-ed4003535ae7@google.com",
		text:   "Test event ⏰\nThursday Apr 11…37135#forwarding", calendars: 1,
	},
	"sisimai_autoreply_1": {from: "kijitora@example.net", subject: "Away until May 5", date: "2005-04-29 14:34:45",
		thread: "200503142138.j3QNaaaa222222@neko.example.org",
		text:   "I am currently away…Kijitora, Nyaan.", automated: "an automatic reply"},
	"sisimai_autoreply_2": {
		from: "nekonyaan@example.org", subject: "Automatic reply: Nyaan", date: "2013-07-17 23:34:45",
		thread: "fb1b2d9ea3df46d9839a6dcb99410ebb@neko.nyaan.example.net",
		text:   "I'm out of the office Friday.…Nyaan.", automated: "an automatic reply",
	},
	"sisimai_bounce_gmail": {
		from: "mailer-daemon@googlemail.com", subject: "Delivery Status Notification (Failure)",
		date:   "2014-07-18 07:31:02",
		thread: "047d7bdca0c250c6c004fe72bd32@google.com", text: "Delivery to the following…User Unknown",
		quoted: "----- Original message…test", automated: "a delivery report",
	},
	"talon_reply_android": {from: "bob@example.com", subject: "Re: Test", date: "2012-04-02 14:22:10",
		thread: "CAEAsyCZ-sCHxZtoKyM3JmT5gSYpZd5GwY-cVNiV8H329zgJT4g@mail.gmail.com",
		text:   "Hello", quoted: "02.04.2012 14:20 пользователь…> Hi\n>"},
	"talon_reply_gmail": {from: "xxx@gmail.com", subject: "Re: Test", date: "2012-04-02 16:21:52",
		thread: "CAKsfaBW4hj0Gek6TwbR3erng4P1y0CZzJ0d=pXtCNnYnbe7PLg@mail.gmail.com",
		text:   "Hello", quoted: "On Mon, Apr 2…> Hi"},
	"talon_reply_outlook": {
		from: "me@example.com", subject: "Test", text: "Hello", quoted: "From: xxx@xxx.mailgun.org…abdf06406>",
	},
}

func assertText(t *testing.T, want, got string) {
	t.Helper()
	if head, tail, long := strings.Cut(want, "…"); long && len(got) > len(head)+len(tail) {
		got = got[:len(head)] + "…" + got[len(got)-len(tail):]
	}
	assert.Equal(t, want, got)
}

func TestRecordedMail(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testkit.Shared(t, "email"), "*.eml"))
	require.NoError(t, err)
	require.Len(t, files, len(recorded))
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".eml")
		t.Run(name, func(t *testing.T) {
			raw, err := os.ReadFile(file)
			require.NoError(t, err)
			m, want := Parse(raw, "mx.ethereal.email"), recorded[name]
			require.Empty(t, m.Problem)
			assert.Empty(t, m.Warnings)
			assert.Equal(t, want.from, m.From.Addr)
			assert.Len(t, m.To, 1)
			assertText(t, want.subject, m.Subject)
			assertText(t, want.text, m.Text)
			assertText(t, want.quoted, m.Quoted)
			assert.Equal(t, cmp.Or(want.date, "0001-01-01 00:00:00"), m.Date.UTC().Format(time.DateTime))
			assert.Equal(t, cmp.Or(want.thread, m.Key), m.Thread())
			assert.Equal(t, want.automated, m.Automated)
			assert.Equal(t, name == "postalmime_invite_google", m.Authenticated)
			assert.Len(t, m.Calendars, want.calendars)
			var names []string
			for _, a := range m.Attachments {
				names = append(names, a.Name)
				assert.NotEmpty(t, a.Data)
			}
			assert.Equal(t, want.files, strings.Join(names, " "))
		})
	}
}
