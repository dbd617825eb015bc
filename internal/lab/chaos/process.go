package chaos

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"time"
)

// process is a program that is started again whenever it ends, as a service manager would.
type process struct {
	name string
	argv []string
	env  []string
	// user is who it runs as, and quit the signal that ends it for good. Both are optional.
	user *syscall.Credential
	quit syscall.Signal

	mu      sync.Mutex
	running *os.Process
	// killed is set from a kill until the next start, which is due at back.
	killed bool
	back   time.Time
}

func (c *campaign) command(ctx context.Context, p *process, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// Nothing is inherited that could point it at somebody's real services.
	cmd.Dir, cmd.Env = c.Dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.Dir}, p.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.user}
	cmd.Cancel = func() error { return cmd.Process.Signal(cmp.Or(p.quit, syscall.SIGKILL)) }
	return cmd
}

// runAs runs a command to its end, in the setting of p.
func (c *campaign) runAs(ctx context.Context, p *process, argv ...string) (string, error) {
	out, err := c.command(ctx, p, argv...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", filepath.Base(argv[0]), argv[1], err, out)
	}
	return string(out), nil
}

func (c *campaign) logOf(p *process) string { return filepath.Join(c.Dir, p.name+".log") }

// supervise keeps p running until ctx ends.
func (c *campaign) supervise(ctx context.Context, p *process) error {
	log, err := os.Create(c.logOf(p))
	if err != nil {
		return err
	}
	c.background.Go(func() {
		defer log.Close()
		for ctx.Err() == nil {
			cmd := c.command(ctx, p, p.argv...)
			cmd.Stdout, cmd.Stderr = log, log
			from, _ := log.Seek(0, io.SeekCurrent)
			err := p.start(cmd)
			if err == nil {
				err = cmd.Wait()
			}
			_, _ = fmt.Fprintf(log, "--- %s ended at %s: %v\n", p.name, time.Now().Format(time.TimeOnly), err)
			killed, away := p.ended()
			if !killed && ctx.Err() == nil && !refusedToStart(log, from) {
				c.tally.add(ownExits, p.name)
			}
			pause(ctx, max(away, time.Second))
		}
	})
	return nil
}

// refusedToStart reports whether a replica said that it could not reach its store, and was never ready.
func refusedToStart(log *os.File, from int64) bool {
	text, _ := io.ReadAll(io.NewSectionReader(log, from, math.MaxInt32))
	return lostStore.Match(text) && !bytes.Contains(text, []byte("superagent is ready"))
}

var lostStore = regexp.MustCompile(`(?m)^superagent: .*store: .*(failed to connect|EOF|connection reset|broken ` +
	`pipe|conn closed|bad connection|context canceled|SQLSTATE 57P0[123])`)

func (p *process) start(cmd *exec.Cmd) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := cmd.Start()
	p.running, p.killed = cmd.Process, false
	return err
}

func (p *process) ended() (killed bool, away time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = nil
	return p.killed, time.Until(p.back)
}

// kill is kill -9. A process that is away is waited for, so that every kill has a victim.
func (p *process) kill(away time.Duration) {
	for range 100 {
		p.mu.Lock()
		hit := p.running != nil && !p.killed
		if hit {
			p.killed, p.back = true, time.Now().Add(away)
			_ = p.running.Kill()
		}
		p.mu.Unlock()
		if hit {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (p *process) pid() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil || p.killed {
		return "none"
	}
	return fmt.Sprint(p.running.Pid)
}
