package tools

import (
	"errors"
	"strings"

	"superagent/internal/machine"
)

func run(u *use, args machine.RunArgs) (result, error) {
	if args.Widens() && strings.TrimSpace(args.Reason) == "" {
		return result{}, errors.New("the owner will be asked, so say in reason why the command needs that")
	}
	return sendToMachine(u, args)
}
