//go:build race

package stories

// slowdown allows for the race detector, which the stories' Temporal server runs under too.
const slowdown = 4
