package store

import (
	"slices"
	"strings"
)

const (
	// Router is the id of the team's Router. Any other's is that, a slash and its audience.
	Router = "router"
	// shardPrefix and a place take the place of the audience, for a place of the team's with a Router of its own.
	shardPrefix = "team:"
	// isRouter is a condition on the agent a.
	isRouter = `(a.id = 'router' OR a.id LIKE 'router/%')`
)

// AudienceOf returns who may read all that an agent reads.
func (g Agents) AudienceOf(id string) string {
	if RoleOf(id) == TaskRole {
		return g.tx.Tasks.Get(id).Audience
	}
	audience, _ := routersAudience(id)
	return audience
}

func routersAudience(id string) (audience string, found bool) {
	role, audience, _ := strings.Cut(id, "/")
	if strings.HasPrefix(audience, shardPrefix) {
		audience = Team
	}
	return audience, role == Router
}

// RouterOf returns the id of the Router that hears a thread. It may not have begun.
func (g Agents) RouterOf(t Thread) string {
	if t.Audience != Team {
		return Router + "/" + t.Audience
	}
	for _, place := range g.tx.Policies.Current().Policy.V.Routers {
		if strings.EqualFold(place, t.Place) {
			return Router + "/" + shardPrefix + place
		}
	}
	return Router
}

// BeginRouter returns the Router of a thread, and adds it if it has not begun, with the notes that it may read.
func (g Agents) BeginRouter(t Thread) string {
	id := g.RouterOf(t)
	if id == Router {
		return id
	}
	if _, found := g.Find(id); !found {
		g.tx.of(id).insert("agents", Agent{ID: id})
		g.seedNotes(id)
	}
	return id
}

func (g Agents) seedNotes(router string) {
	own := g.AudienceOf(router)
	for _, audience := range slices.Compact([]string{Team, own}) {
		for _, n := range slices.Backward(g.tx.Notes.ForRouter(audience)) {
			if MayRead(own, audience) {
				g.tx.Mail.Add(Mail{Agent: router, Kind: NoteMail, Object: n.ID})
			}
		}
	}
}

// Routers returns all that have begun.
func (g Agents) Routers() []string {
	return all[string](g.tx, `SELECT id FROM agents a WHERE `+isRouter+` ORDER BY seq`)
}

// BusyRouters returns the team's Router, and any other that has something in hand.
func (g Agents) BusyRouters() []string {
	return all[string](g.tx, `SELECT id FROM agents WHERE id = 'router' UNION SELECT agent FROM mail WHERE open
UNION SELECT router FROM tasks WHERE wanted > started`)
}

// Archive has a Router begin afresh. Its transcript moves to an id that no model reads, and expires like any other.
func (g Agents) Archive(router, as string) {
	step := g.Get(router).Step
	g.tx.insert("agents", Agent{ID: as, Step: step, Compacted: step + 2}) // past a frozen step too
	g.tx.exec(`UPDATE mail SET agent = ?, open = FALSE WHERE agent = ?`, as, router)
	g.tx.exec(`UPDATE steps SET agent = ? WHERE agent = ?`, as, router)
	g.tx.exec(`UPDATE calls SET agent = ? WHERE agent = ?`, as, router)
	g.Save(Agent{ID: router})
	g.seedNotes(router)
}
