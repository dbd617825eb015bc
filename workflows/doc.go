// Package workflows decides what runs next. It does no I/O.
//
// The Router and every task run one loop, in agent.go: ask the store for an
// agenda, set going whatever on it is not going yet, and wait for a change. No
// workflow holds anything that the store does not, so a new, continued, reset or
// restarted run simply looks and carries on.
package workflows
