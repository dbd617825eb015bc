//go:build !race

package stories

const slowdown = 1
