package stories

import (
	"context"
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/service/email"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
)

// handsBack has a task save its request's file, make another with a command, and hand that back with what it read.
func handsBack(made, command string) func(context.Context, turn) *answer {
	return func(_ context.Context, t turn) *answer {
		if !t.IsTask() {
			return nil
		}
		var (
			request view.Line
			ended   int
			total   = "no total"
		)
		for _, l := range t.All {
			if l.Kind == "trigger" {
				request = l
			}
			if found := regexp.MustCompile(`Total: \d+`).FindString(l.Text); found != "" {
				total = found
			}
			if l.Kind == "job" && scripted.Ended(l) || l.Kind == "part" {
				ended++
			}
		}
		if last := t.New[len(t.New)-1]; last.Kind == "job" && !scripted.Ended(last) {
			return &answer{Text: "Waiting."}
		}
		var calls []fakemodel.Call
		if part := regexp.MustCompile(`part_\w+`).FindString(request.Text); part != "" {
			calls = append(calls, scripted.Use("recall", args{"id": part}))
		}
		calls = append(calls, scripted.Use("save_attachment", args{"trigger": request.ID, "name": "bill.pdf"}),
			scripted.Run(command+" > "+made), scripted.Use("attach_file", args{"path": made}),
			scripted.Report("done", total))
		return do(calls[min(ended, len(calls)-1)])
	}
}

func TestAPDFIsAnsweredFromAndSavedAndAMadeFileComesBack(t *testing.T) {
	tm := newTeam(t)
	tm.joinComputer("laptop", ana, nil).switchOn()
	bill := testkit.PDF("Lamps\nTotal: 4217")
	// A document of the largest size, all of which goes to the server to be searched. It is a damaged Word file,
	// since so large a PDF takes seconds of processor, for which a busy computer's time could run out.
	task := handsBack("out.docx", `{ printf 'PK\003\004'; cat .attachments/bill.pdf /dev/zero; } | head -c 10485760`)
	tm.script(func(ctx context.Context, t turn) *answer {
		if a := onLaptop(ctx, t); t.IsRouter() {
			return a
		}
		return task(ctx, t)
	})
	asked := tm.say(message{Channel: fakeslack.DM(ana), User: ana, Text: "add this up on laptop", Files: []fakeslack.File{
		{Name: "bill.pdf", MimeType: "application/pdf", Content: bill},
	}})
	tm.awaitReply(asked, "Total: 4217")
	var made []fakeslack.File
	tm.await("the file", func() bool {
		replies := tm.slack.Replies(asked)
		made = replies[len(replies)-1].Files
		return len(made) == 1
	})
	want := ("PK\x03\x04" + bill + strings.Repeat("\x00", machine.MaxSent))[:machine.MaxSent]
	assert.True(t, made[0].Content == want, "%d bytes came", len(made[0].Content))
	done := tm.tasks()[0]
	assert.Equal(t, "laptop", done.Machine)

	file := read(tm, func(tx *store.Tx) string {
		return tx.Files.Reported(done.ID, tx.Reports.Of(done.ID, 1)[0].ID)[0].ID
	})
	status, content := tm.request(http.MethodGet, "/api/v1/files/"+file, bearer(), "")
	assert.True(t, status == http.StatusOK && content == want, "%d, with %d bytes", status, len(content))
	anas, bens := tm.signedIn("slack:"+ana), tm.signedIn("slack:"+ben)
	assert.Contains(t, anas.reads("/tasks/"+done.ID), `href="/files/`+file+`"`)
	assert.Equal(t, http.StatusOK, anas.statusOf("/files/"+file))
	assert.Equal(t, http.StatusNotFound, bens.statusOf("/files/"+file), "it was made in Ana's DM")
}

func TestFilesComeAndGoByMail(t *testing.T) {
	o := newOffice(t)
	o.script(handsBack("out.bin", "cat .attachments/bill.pdf"))
	bill := testkit.PDF("Total: 4217")
	part := func(name, content string) string {
		return "--b\r\nContent-Type: application/octet-stream; name=" + name +
			"\r\nContent-Transfer-Encoding: base64\r\n\r\n" + base64.StdEncoding.EncodeToString([]byte(content)) + "\r\n"
	}
	body := "--b\r\n\r\nrun: add this up\r\n" + part("bill.pdf", bill) + part("shot.gif", "GIF89a\x00") + "--b--\r\n"
	o.mail.Deliver(vouched(outsidersMail, "spam", strings.Replace(body, "add this up", "buy now", 1),
		"Content-Type: multipart/mixed; boundary=b"))
	o.mail.Deliver(vouched(anasMail, "bill", body, "Content-Type: multipart/mixed; boundary=b"))
	assert.Equal(t, []email.Attachment{{Name: "out.bin", Type: "application/octet-stream", Data: []byte(bill)}},
		o.awaitMail("Total: 4217").Attachments)
	asked, spam := o.awaitTrigger("add this up"), o.awaitTrigger("buy now")
	assert.NotContains(t, asked.Text, "4217", "a file's text is not the sender's")
	require.Len(t, read(o.team, func(tx *store.Tx) []string { return tx.Images.Of(asked.ID) }), 1)
	assert.Empty(t, read(o.team, func(tx *store.Tx) []store.KeptFile { return tx.Files.Of(spam.ID) }))
}
