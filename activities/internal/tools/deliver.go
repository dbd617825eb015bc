package tools

import (
	"errors"

	"superagent/internal/work"
)

func deliver(u *use, _ struct{}) (result, error) {
	if u.queued {
		return result{}, errors.New("read the results of your other calls first")
	}
	if err := work.Deliver(u.tx, u.tx.Tasks.Get(u.agent)); err != nil {
		return result{}, err
	}
	return carryOn("")
}
