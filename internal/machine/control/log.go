package control

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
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

// ServiceLog is the file in the data folder to which launchd sends what the worker prints.
const ServiceLog = "daemon.log"

const (
	callLog = "log.jsonl"
	// maxLog is the size at which a log is begun anew. The one before it is kept, with older after its name.
	maxLog = 16 << 20
	older  = ".1"
)

// logging keeps two calls from both putting the log aside.
var logging sync.Mutex

// Log adds a record.
func (f Folder) Log(r Record) error {
	logging.Lock()
	defer logging.Unlock()
	if info, err := os.Stat(f.path(callLog)); err == nil && info.Size() >= maxLog {
		if err := os.Rename(f.path(callLog), f.path(callLog+older)); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(f.path(callLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	r.At = time.Now()
	return errors.Join(json.NewEncoder(file).Encode(r), file.Close())
}

// TrimServiceLog empties a full log in place, since it stays open, and keeps its end.
func (f Folder) TrimServiceLog() error {
	file, err := os.OpenFile(f.path(ServiceLog), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size < maxLog {
		return err
	}
	end := make([]byte, maxLog)
	if _, err := file.ReadAt(end, size-maxLog); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(f.path(ServiceLog+older), end, 0o600), file.Truncate(0))
}

// History returns one record for each call, the oldest first. One that has not ended has no Outcome.
func (f Folder) History() (records []Record, err error) {
	var files []io.Reader
	for _, name := range []string{callLog + older, callLog} {
		file, err := os.Open(f.path(name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		defer file.Close()
		files = append(files, file, strings.NewReader("\n")) // its last line may be cut short
	}
	index := map[string]int{}
	for lines := bufio.NewReader(io.MultiReader(files...)); ; {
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
