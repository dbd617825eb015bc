package tools

import "fmt"

func unsubscribe(u *use, args threadArgs) (result, error) {
	if _, found := u.tx.Threads.Find(args.Thread); !found {
		return result{}, fmt.Errorf("no thread has the id %q", args.Thread)
	}
	u.tx.Threads.Unsubscribe(u.agent, args.Thread)
	return carryOn(args.Thread)
}
