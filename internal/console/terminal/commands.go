package terminal

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const help = `TEXT       start a thread
#N TEXT    continue thread N
/yes [N]   approve approval N, or the only one open
/no [N]    deny it
/yes [N] task, /yes [N] always   allow a host for longer than one command
/tasks     list active and recent tasks
/help      show this
/quit      leave; tasks carry on`

// endedListed is how many tasks that have ended /tasks shows.
const endedListed = 10

var (
	// A path or a paste that starts with a slash is a message.
	command  = regexp.MustCompile(`^(/\w*)(?:[ \t]+(.*))?$`)
	followUp = regexp.MustCompile(`(?s)^#(\d+)(?:\s(.*))?$`)
)

func (c *chat) obey(ctx context.Context, l line) (quit bool) {
	text := strings.TrimSpace(l.text)
	if m := command.FindStringSubmatch(text); m != nil {
		switch m[1] {
		case "/yes", "/no":
			c.decide(ctx, m[2], l.began, m[1] == "/yes")
		case "/tasks":
			c.listTasks(ctx)
		case "/help":
			c.say("%s", help)
		case "/quit":
			return true
		default:
			c.say("There is no command %s. /help lists them.", m[1])
		}
	} else if m := followUp.FindStringSubmatch(text); m != nil {
		c.continueThread(ctx, m[1], m[2])
	} else if text != "" {
		c.send(ctx, c.addThread(""), l.text)
	}
	return false
}

func (c *chat) continueThread(ctx context.Context, number, text string) {
	switch n, _ := strconv.Atoi(number); {
	case n < 1 || n > len(c.threads):
		c.refused++
		c.say("Not sent: there is no thread #%s.", number)
	case text == "":
		c.say("Put the message after the number: #%d TEXT", n)
	default:
		c.send(ctx, c.threads[n-1], text)
	}
}

func (c *chat) listTasks(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	tasks, err := c.client.Tasks(ctx)
	if err != nil {
		c.say("Cannot list the tasks: %s.", oneLine(err.Error()))
		return
	}
	var rows []string
	ended := 0
	for _, task := range tasks {
		label := "-"
		if task.Status == "active" || c.findThread(task.Thread) != nil {
			label = c.label(task.Thread).String()
		}
		if task.Status != "active" {
			ended++
			if ended > endedListed {
				continue
			}
		}
		row := fmt.Sprintf("%-4s %-9s %s", label, oneLine(task.Status), oneLine(task.Title))
		if task.Waiting != "" {
			row += " (waiting for " + oneLine(task.Waiting) + ")"
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		rows = []string{"There are no tasks."}
	}
	slices.Reverse(rows) // the newest is nearest the input line
	c.say("%s", strings.Join(rows, "\n"))
}
