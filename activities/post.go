package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"

	"superagent/internal/letters"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

const (
	// sendDeadline ends a request well inside its claim, so that the service has
	// had time to finish with it before a successor looks for the post.
	sendDeadline  = wire.PostClaim * 2 / 3
	reactDeadline = 2 * time.Second
	maxUploads    = 5
)

// SendPost sends the first pending post of a thread. Services take no idempotency
// key, so an attempt claims the post in the store; a successor waits the claim
// out, and has the sender look for the post before sending it again.
func (a *Activities) SendPost(ctx context.Context, threadID string) (wire.Delivered, error) {
	var (
		thread store.Thread
		post   store.Post
		wait   time.Duration
		now    store.Time
	)
	err := a.store.DoFor(ctx, threadID, func(tx *store.Tx) {
		var found bool
		thread, now, wait = tx.Threads.Get(threadID), tx.Now, 0
		post, found = letters.SettingsOf(a.cfg).NextToSend(tx, thread)
		if !found || post.Kind == store.Reaction {
			return
		}
		wait = post.ClaimedUntil.Sub(now)
		if wait <= 0 {
			post.Attempts, post.ClaimedUntil = post.Attempts+1, now.Add(wire.PostClaim)
			tx.Posts.Save(post)
			post.Attachments = work.Loaded(tx, post)
		}
	})
	switch {
	case err != nil:
		return wire.Delivered{}, err
	case post.ID == "":
		return wire.Delivered{Outcome: "nothing to send", Last: true}, nil
	case wait > 0:
		return wire.Delivered{}, retryIn(wait, "an earlier attempt may still be sending "+post.ID)
	}
	ref, err := a.send(ctx, thread, post, now)
	return a.record(context.WithoutCancel(ctx), post, ref, err)
}

// React sends the reactions at the head of a thread's posts, and reports whether others wait for its Outbox.
// A reaction is never retried, so it needs no workflow. It has no claim, so two replicas may both send it.
func (a *Activities) React(ctx context.Context, threadID string) (more bool, err error) {
	for {
		var (
			thread store.Thread
			post   store.Post
		)
		err := a.store.Read(ctx, func(tx *store.Tx) error {
			thread, _ = tx.Threads.Find(threadID)
			post, more = tx.Posts.Next(threadID)
			return nil
		})
		if err != nil || post.Kind != store.Reaction {
			return more, err
		}
		ref, err := a.send(ctx, thread, post, 0)
		if _, err := a.record(ctx, post, ref, err); err != nil {
			return true, err
		}
	}
}

func (a *Activities) send(
	ctx context.Context, thread store.Thread, post store.Post, claimed store.Time,
) (ref string, err error) {
	sender, found := a.services.Senders[thread.Source]
	if !found {
		return "", &service.Error{Err: fmt.Errorf("%s is not set up on this server", thread.Source), Settled: true}
	}
	to := service.Address{Place: thread.Place, Thread: thread.Ref}
	if post.Kind == store.Reaction {
		ctx, cancel := context.WithTimeout(ctx, reactDeadline)
		defer cancel()
		return post.Ref, sender.React(ctx, to, post.Ref)
	}
	ctx, cancel := context.WithDeadline(ctx, claimed.Add(sendDeadline).UTC())
	defer cancel()
	return sender.Send(ctx, service.Message{
		ID: post.ID, To: to, Text: post.Text, Attachments: post.Attachments,
		Created: post.At.UTC(), Doubtful: post.Attempts > 1, Within: post.Within, Replaces: post.Ref, Card: post.Card.V,
	})
}

// record stores how an attempt went, and has Temporal retry it if that can help.
func (a *Activities) record(
	ctx context.Context, attempt store.Post, ref string, sendErr error,
) (wire.Delivered, error) {
	failure, ok := errors.AsType[*service.Error](sendErr)
	if !ok {
		failure = &service.Error{Err: sendErr}
	}
	delivered := wire.Delivered{Post: attempt.ID}
	var post store.Post
	err := a.store.DoFor(ctx, attempt.Thread, func(tx *store.Tx) {
		post, _ = tx.Posts.Find(attempt.ID)
		switch {
		case sendErr == nil:
			// A status that changed on the way stays pending, to be edited.
			if post.Text == attempt.Text && !post.Reworded {
				post.State = store.Sent
			}
			post.Ref, post.Error, post.ClaimedUntil, post.Reworded = ref, "", 0, false
		case post.State != store.Pending || post.Attempts != attempt.Attempts:
			// A later attempt has taken over.
		case failsForFiles(post, failure) && tx.Threads.Get(post.Thread).Medium == store.Chat:
			post = work.WithoutFiles(tx, post)
			post.Error = sendErr.Error()
		case failure.Final || post.Kind == store.Reaction: // a reaction is not worth holding a reply up for
			post.State, post.Error = store.SetAside, sendErr.Error()
		case failure.Settled:
			post.ClaimedUntil, post.Error = 0, sendErr.Error()
		default:
			post.Error = sendErr.Error()
		}
		tx.Posts.Save(post)
		work.AfterSending(tx, post)
		_, delivered.More = tx.Posts.Next(post.Thread)
		delivered.Last = !delivered.More
	})
	if sendErr != nil {
		a.log.Warn("could not post", "post", attempt.ID,
			"thread", attempt.Thread, "state", post.State, "error", sendErr)
	}
	if err == nil && sendErr != nil && post.State == store.Pending {
		err = retryIn(max(failure.RetryAfter, post.ClaimedUntil.Sub(store.Now()), 0), sendErr.Error())
	}
	delivered.Outcome = string(post.Kind) + " " + string(post.State)
	return delivered, err
}

// failsForFiles reports whether a post's files may be why it does not go: refused, or too slow to upload.
func failsForFiles(p store.Post, failure *service.Error) bool {
	tooSlow := p.Attempts >= maxUploads && errors.Is(failure, context.DeadlineExceeded)
	return (failure.Final || tooSlow) &&
		slices.ContainsFunc(p.Attachments, func(a service.Attachment) bool { return a.File != "" })
}

// retryIn fails an attempt. A delay of zero leaves the pace to the retry policy.
func retryIn(delay time.Duration, why string) error {
	return temporal.NewApplicationErrorWithOptions(why, "NotDelivered",
		temporal.ApplicationErrorOptions{NextRetryDelay: delay})
}
