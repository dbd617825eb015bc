package control

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// Origin says whom a call is for.
type Origin struct {
	Call   string   `json:"call"`
	Task   string   `json:"task,omitempty"`
	Title  string   `json:"title,omitempty"`
	People []string `json:"people,omitempty"`
}

// Record is a line of the log. A call has one with What before it acts, and one with Outcome after.
type Record struct {
	At time.Time `json:"at"`
	Origin
	What     string `json:"what,omitempty"`
	Approved bool   `json:"approved,omitempty"`
	Outcome  string `json:"outcome,omitempty"`
}

// Log adds a record.
func (f Folder) Log(r Record) error {
	file, err := os.OpenFile(f.path("log.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	r.At = time.Now()
	return errors.Join(json.NewEncoder(file).Encode(r), file.Close())
}

// History returns one record for each call, the oldest first. One that has not ended has no Outcome.
func (f Folder) History() (records []Record, err error) {
	file, err := os.Open(f.path("log.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	index := map[string]int{}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return records, err
		}
		var r Record
		if json.Unmarshal(line, &r) != nil { // cut short by a crash
			continue
		}
		if i, begun := index[r.Call]; begun {
			records[i].Outcome = r.Outcome
		} else if r.What != "" {
			index[r.Call], records = len(records), append(records, r)
		}
	}
}
