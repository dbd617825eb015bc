// Package fleet keeps the list of machines: how they join and leave, which are made for one task, and what
// they may borrow. As in work, each function runs inside one transaction, and an error is a refusal.
package fleet
