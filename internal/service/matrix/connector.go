// Package matrix is the connector for Matrix. It is an ordinary account on a homeserver, with no encryption.
package matrix

import (
	"context"
	"fmt"

	"superagent/internal/store"
	"superagent/webhooks"
)

// Source is that of Matrix's threads.
const Source = "matrix"

// Connect makes Matrix's connector.
func Connect(in *webhooks.Intake) (webhooks.Connector, error) {
	c := webhooks.Connector{Service: store.Service{Source: Source, Medium: store.Chat, Title: "Matrix"}}
	if in.Config.Matrix.URL == "" {
		return c, nil
	}
	client, err := newClient(in)
	if err != nil {
		return c, fmt.Errorf("matrix.url: %w", err)
	}
	r := newReceiver(client)
	c.Sender, c.NoButtons = client, true
	c.Loops, c.Ready = []func(context.Context){r.listen}, r.ready
	c.Checks = []webhooks.Check{{
		Subject: "Matrix", Run: client.whoami,
		Advice: "Check matrix.url, and that matrix.token is an access token of matrix.user.",
	}}
	if len(in.Config.Matrix.TeamRooms) > 0 {
		c.Checks = append(c.Checks, webhooks.Check{
			Subject: "Matrix's team rooms", Run: client.checkTeamRooms,
			Advice: "Invite the agent to each of matrix.team_rooms, start the server, and keep outsiders out of them.",
		})
	}
	return c, nil
}
