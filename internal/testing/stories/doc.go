// Package stories tests superagent as its users meet it: the production wiring
// on a real Temporal server and database, with stand-ins for outside services.
package stories
