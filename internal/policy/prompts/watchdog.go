package prompts

import (
	_ "embed" // for the Markdown files
)

// The Watchdog's prompts are no part of the policy, so no change to that can disable it.
var (
	// Watchdog is its prompt for talking with maintainers.
	//go:embed watchdog.md
	Watchdog string
	// Judge asks whether a busy task is getting anywhere.
	//go:embed judge.md
	Judge string
)
