package control

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

func (f Folder) stopFile(task string) string { return f.path(filepath.Join("stops", task)) }

// Stop orders the end of a task, given its id or that of one of its calls.
func (f Folder) Stop(id string) (Origin, error) {
	history, err := f.History()
	if err != nil {
		return Origin{}, err
	}
	var seen []Origin
	for _, r := range history {
		seen = append(seen, r.Origin)
	}
	for _, ask := range f.Unanswered() {
		seen = append(seen, ask.Origin)
	}
	for _, o := range slices.Backward(seen) {
		if (o.Task == id || o.Call == id) && filepath.IsLocal(o.Task) {
			return o, save(f.stopFile(o.Task), o)
		}
	}
	return Origin{}, fmt.Errorf("no task or call on this machine has the id %q; status and log list them", id)
}

// Stops lists the orders that the server has yet to take.
func (f Folder) Stops() (stops []Origin) {
	files, _ := os.ReadDir(f.stopFile(""))
	for _, file := range files {
		if o, err := load[Origin](f.stopFile(file.Name())); err == nil && o.Task == file.Name() {
			stops = append(stops, o)
		}
	}
	return stops
}

// DropStop forgets an order that has been carried out.
func (f Folder) DropStop(task string) { _ = os.Remove(f.stopFile(task)) }
