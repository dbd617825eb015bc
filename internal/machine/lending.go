package machine

import "errors"

// ErrNotLent, wrapped with the reason, leaves a machine's git to its own credentials.
var ErrNotLent = errors.New("the server lent no git credential")
