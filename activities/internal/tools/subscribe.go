package tools

import "fmt"

type threadArgs struct {
	Thread string `json:"thread"`
}

func subscribe(u *use, args threadArgs) (result, error) {
	if thread, found := u.tx.Threads.Find(args.Thread); !found || !u.scope().Sees(thread) {
		return result{}, fmt.Errorf("no thread that you may hear has the id %q", args.Thread)
	}
	u.tx.Threads.Subscribe(u.agent, args.Thread)
	return carryOn(args.Thread)
}
