package bench

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const barWidth = 12

// meter is how far one scenario has come.
type meter struct {
	name        string
	began       time.Time
	done, total atomic.Int64
}

func (m *meter) expect(n int) { m.total.Add(int64(n)) }
func (m *meter) advance()     { m.done.Add(1) }

func (m *meter) bar() string {
	percent := int(100 * m.done.Load() / max(1, m.total.Load()))
	filled := min(barWidth, percent*barWidth/100)
	return fmt.Sprintf("%s [%s%s] %d%% %s", m.name, strings.Repeat("#", filled),
		strings.Repeat(".", barWidth-filled), percent, time.Since(m.began).Round(time.Second))
}

// display redraws one line on a terminal, and elsewhere adds a line now and then.
type display struct {
	out          io.Writer
	erase, enter string
	stop         chan struct{}

	mu     sync.Mutex
	meters []*meter
}

func newDisplay(out io.Writer) *display {
	d, every := &display{out: out, enter: "\n", stop: make(chan struct{})}, 20*time.Second
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		d.erase, d.enter, every = "\r\x1b[K", "", time.Second
	}
	go func() {
		for tick := time.Tick(every); ; {
			select {
			case <-tick:
				d.draw()
			case <-d.stop:
				return
			}
		}
	}()
	return d
}

func (d *display) draw() {
	d.mu.Lock()
	defer d.mu.Unlock()
	var bars []string
	for _, m := range d.meters {
		bars = append(bars, m.bar())
	}
	if len(bars) > 0 {
		_, _ = io.WriteString(d.out, d.erase+strings.Join(bars, "   ")+d.enter)
	}
}

func (d *display) begin(name string) *meter {
	d.mu.Lock()
	defer d.mu.Unlock()
	m := &meter{name: name, began: time.Now()}
	d.meters = append(d.meters, m)
	return m
}

func (d *display) end(m *meter) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	took := time.Since(m.began)
	d.meters = slices.DeleteFunc(d.meters, func(other *meter) bool { return other == m })
	_, _ = fmt.Fprintf(d.out, "%s%s ended after %s\n", d.erase, m.name, took.Round(time.Second))
	return took
}

func (d *display) close() { close(d.stop) }
