// Package work holds the rules by which work moves: who hears an event, what the
// Router owes, how a task begins and ends, and what a machine may say of a call.
//
// Each function runs inside one store transaction, and checks before it changes
// anything. An error is a refusal, worded for the model or person who asked.
package work
