package store

import "strings"

// An audience is all who may read something. The team's is empty.
const (
	Team         = ""
	personPrefix = "person:"
	guestsPrefix = "guests:"
)

// PersonAudience is the audience of what one person says to the agent alone, wherever they say it.
func PersonAudience(person string) string { return personPrefix + person }

// RoomAudience is the audience of a private channel.
func RoomAudience(source, place string) string { return source + ":" + place }

// GuestAudience is the audience of a channel that is shared with outsiders.
func GuestAudience(source, place string) string { return guestsPrefix + RoomAudience(source, place) }

// MayRead reports whether one audience may read what is another's. All but guests may read what is the team's.
func MayRead(reader, owner string) bool {
	return reader == owner || (owner == Team && !HasGuests(reader))
}

// HasGuests reports whether outsiders are in an audience.
func HasGuests(audience string) bool { return strings.HasPrefix(audience, guestsPrefix) }
