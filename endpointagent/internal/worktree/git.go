// Package worktree does a machine's git work: it gives a task a worktree of its
// own, shows what changed there, merges or pushes it, and clears it away.
//
// A task can write anything in its worktree, and these commands run with the
// owner's rights, so they take no program, setting or location from it.
// Callers serialise the changes to one repository.
package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	timeout = 20 * time.Minute
	// maxOutput bounds the memory that one command takes.
	maxOutput = 64 << 20
)

type setting struct{ key, value string }

// inert keeps git from starting other programs, and from work that nobody asked for.
var inert = []setting{
	{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"}, {"core.splitIndex", "false"},
	{"submodule.recurse", "false"}, {"protocol.ext.allow", "never"},
	{"gc.auto", "0"}, {"maintenance.auto", "false"}, {"core.quotePath", "false"},
}

// inherited start the names of those of git's variables that only say how to reach a remote.
var inherited = []string{
	"GIT_SSH", "GIT_SSL_", "GIT_ASKPASS=", "GIT_EXEC_PATH=", "GIT_CONFIG_GLOBAL=", "GIT_CONFIG_NOSYSTEM=",
}

// git says where and how to run git.
type git struct {
	dir, gitDir, workTree string
	// settings travel in the environment, since one may be a token.
	settings []setting
	env      []string
	stdin    string
	// stdout, if set, gets all that a command prints, however much.
	stdout io.Writer
	// warnings, if set, gets what a command printed on its standard error.
	warnings *string
}

func (g git) withEnv(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

// run returns what a command printed, less the last line feed, even if it failed.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	flags := []string{"--no-pager", "--no-optional-locks", "--no-replace-objects", "--git-dir=" + g.gitDir}
	if g.workTree != "" {
		flags = append(flags, "--work-tree="+g.workTree)
	}
	var stdout, stderr capped
	cmd := exec.CommandContext(ctx, "git", append(flags, args...)...)
	cmd.Dir, cmd.Env = cmp.Or(g.workTree, g.dir, g.gitDir), g.environment()
	cmd.Stdin, cmd.Stderr = strings.NewReader(g.stdin), &stderr
	// With no terminal, ssh cannot wait for a password. SIGTERM lets git drop its locks.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if g.warnings == nil { // a shared ssh connection keeps standard error open
		cmd.WaitDelay = time.Second
	}
	err := runWhole(ctx, cmd, cmp.Or(g.stdout, io.Writer(&stdout)))
	if g.warnings != nil {
		*g.warnings = string(stderr.kept)
	}
	out := strings.TrimSuffix(string(stdout.kept), "\n")
	if err != nil {
		return out, fmt.Errorf("git %s: %s (%w)", args[0], bytes.TrimSpace(stderr.kept), err)
	}
	return out, nil
}

// runWhole reads a command's output to its end, however long this process is held up.
// WaitDelay, which would cut it short, then bounds only the wait for standard error.
func runWhole(ctx context.Context, cmd *exec.Cmd, stdout io.Writer) error {
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = pipe.Close() })()
	_, readErr := io.Copy(stdout, pipe)
	_ = pipe.Close()
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return cmp.Or(err, readErr)
	}
	return readErr
}

func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, args...)
	return err
}

// find runs a command whose exit code 1 means that there is no such thing.
func (g git) find(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return out, err
}

// commit returns the commit that a ref names, or nothing.
func (g git) commit(ctx context.Context, ref string) (string, error) {
	return g.find(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
}

// files runs ls-files.
func (g git) files(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, append([]string{"ls-files", "-z"}, args...)...)
	return records(out), err
}

func (g git) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !slices.ContainsFunc(inherited, func(start string) bool {
			return strings.HasPrefix(v, start)
		})
	})
	return slices.Concat(env, []string{"GIT_TERMINAL_PROMPT=0", "LC_ALL=C"},
		variables(slices.Concat(inert, g.settings)), g.env)
}

// variables gives git some settings through its environment.
func variables(settings []setting) []string {
	env := []string{fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings))}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return env
}

// records splits the output of a command run with -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// capped keeps the first maxOutput bytes.
type capped struct{ kept []byte }

func (c *capped) Write(p []byte) (int, error) {
	c.kept = append(c.kept, p[:min(len(p), maxOutput-len(c.kept))]...)
	return len(p), nil
}
