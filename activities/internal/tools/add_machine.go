package tools

import (
	"cmp"

	"superagent/internal/fleet"
)

type addMachineArgs struct {
	Trigger string `json:"trigger"`
	Name    string `json:"name,omitempty"`
}

func addMachine(u *use, args addMachineArgs) (result, error) {
	if err := fleet.SendJoinCode(u.tx, u.agent, args.Trigger, cmp.Or(args.Name, "laptop")); err != nil {
		u.letDown([]string{args.Trigger})
		return result{}, err
	}
	return done(args.Trigger)
}
