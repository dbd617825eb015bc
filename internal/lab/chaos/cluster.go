package chaos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/viper"

	"superagent/internal/lab"
	"superagent/internal/testing/standin/balancer"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakeslack"
)

const (
	anyPort     = "127.0.0.1:0"
	startupTime = 3 * time.Minute
	pollEvery   = 10 * time.Second
)

// cluster is the system under test. Every connection inside it goes through a balancer.
type cluster struct {
	postgres, temporal                *process
	replicas, machines                []*process
	toPostgres, toTemporal, toGateway *balancer.Balancer
	// urls are the replicas', and databaseURL is a way to the store that no fault is on.
	urls        []string
	databaseURL string
}

// freeAddrs returns addresses below the range from which systems pick ports, so that
// nothing takes the port of a process while it is dead.
func freeAddrs(ctx context.Context, n int) (addrs []string) {
	for port := 20000 + os.Getpid()%500*20; len(addrs) < n && port < 32000; port++ {
		if l, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			addrs = append(addrs, l.Addr().String())
			_ = l.Close()
		}
	}
	return addrs
}

func portOf(addr string) string { return addr[strings.LastIndex(addr, ":")+1:] }

func databaseAt(addr string) string {
	return "postgres://postgres@" + addr + "/postgres?sslmode=disable"
}

func (c *campaign) startCluster(ctx context.Context) error {
	addrs := freeAddrs(ctx, 6)
	if len(addrs) < 6 {
		return errors.New("found too few free ports")
	}
	postgres, temporal, web, gateways := addrs[0], addrs[1], addrs[2:4], addrs[4:]
	for b, targets := range map[**balancer.Balancer][]string{
		&c.toPostgres: {postgres}, &c.toTemporal: {temporal}, &c.toGateway: gateways,
	} {
		var err error
		if *b, err = balancer.Start(ctx, anyPort, targets...); err != nil {
			return err
		}
		context.AfterFunc(ctx, (*b).Close)
	}
	if err := cmp.Or(c.startTemporal(ctx, temporal), c.startDatabase(ctx, postgres)); err != nil {
		return err
	}
	if err := c.awaitServers(ctx); err != nil {
		return err
	}
	for i := range web {
		if err := c.startReplica(ctx, fmt.Sprint("replica", i+1), web[i], gateways[i]); err != nil {
			return err
		}
	}
	if err := c.awaitHealth(ctx); err != nil {
		return err
	}
	return cmp.Or(c.startMachine(ctx, "machine1"), c.startMachine(ctx, "machine2"))
}

func (c *campaign) startTemporal(ctx context.Context, addr string) error {
	program, err := exec.LookPath("temporal")
	if err != nil {
		return fmt.Errorf("the campaign needs the Temporal CLI: %w", err)
	}
	c.temporal = &process{name: "temporal", env: []string{"TEMPORAL_ADDRESS=" + addr}, argv: []string{
		program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", portOf(addr),
		"--db-filename", filepath.Join(c.Dir, "temporal.db"),
		"--sqlite-pragma", "journal_mode=wal", "--log-level", "error",
	}}
	return c.supervise(ctx, c.temporal)
}

// postgresBin returns the folder of the server's programs, which Debian keeps off the PATH.
func postgresBin() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errors.New("the campaign needs PostgreSQL's server, and initdb is not on the PATH")
}

// sharedDir is the replicas' data folder, where the store is SQLite.
func (c *campaign) sharedDir() string { return filepath.Join(c.Dir, "data") }

func (c *campaign) startDatabase(ctx context.Context, addr string) error {
	if c.SQLite {
		_, err := exec.LookPath("prlimit")
		return err
	}
	c.databaseURL = databaseAt(addr)
	data := filepath.Join(c.Dir, "postgres")
	bin, err := postgresBin()
	if err := cmp.Or(err, os.Mkdir(data, 0o700)); err != nil {
		return err
	}
	c.postgres = &process{name: "postgres", quit: syscall.SIGQUIT, argv: []string{
		filepath.Join(bin, "postgres"), "-D", data, "-h", "127.0.0.1", "-p", portOf(addr), "-k", "", "-N", "300",
	}}
	if os.Getuid() == 0 {
		account, err := user.Lookup("postgres")
		if err != nil {
			return fmt.Errorf("PostgreSQL does not run as root: %w", err)
		}
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		c.postgres.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := cmp.Or(os.Chmod(c.Dir, 0o711), os.Chown(data, uid, gid)); err != nil {
			return err
		}
	}
	if _, err := c.runAs(ctx, c.postgres, filepath.Join(bin, "initdb"),
		"-D", data, "-U", "postgres", "-E", "UTF8", "--auth=trust", "--no-sync"); err != nil {
		return err
	}
	return c.supervise(ctx, c.postgres)
}

func (c *campaign) writeSettings(name string, settings lab.Settings) (path string, err error) {
	file := viper.New()
	file.Set("data_dir", filepath.Join(c.Dir, name, "data"))
	for key, value := range settings {
		file.Set(key, value)
	}
	path = filepath.Join(c.Dir, name+".yaml")
	return path, cmp.Or(os.Mkdir(filepath.Join(c.Dir, name), 0o700), file.WriteConfigAs(path))
}

func (c *campaign) startReplica(ctx context.Context, name, web, gateway string) error {
	settings := lab.Settings{
		"http.addr": web, "gateway.addr": gateway, "gateway.public_addr": c.toGateway.Addr(),
		"database.url": databaseAt(c.toPostgres.Addr()), "temporal.address": c.toTemporal.Addr(),
		"model.base_url": c.model.URL, "model.name": "scripted",
		"slack.bot_token": fakeslack.BotToken, "slack.signing_secret": fakeslack.SigningSecret,
		"slack.api_url": c.slack.URL(),
		"github.token":  fakegithub.Token, "github.webhook_secret": fakegithub.WebhookSecret,
		"github.api_url": c.github.URL(),
		"github.repos":   []string{lab.RepoName}, "github.poll": pollEvery.String(),
	}
	if c.SQLite {
		settings["database.url"], settings["data_dir"] = "", c.sharedDir()
	}
	file, err := c.writeSettings(name, settings)
	if err != nil {
		return err
	}
	// There is no Watchdog, since its repairs could hide a fault.
	p := &process{
		name: name, argv: []string{
			filepath.Join(c.Programs, "superagent"), "serve",
			"--config", file, "--role", "intake,console,agents,llm,local,gateway",
		},
	}
	c.replicas, c.urls = append(c.replicas, p), append(c.urls, "http://"+web)
	return c.supervise(ctx, p)
}

const gitConfig = `[user]
name = Machine
email = machine@example.com
[credential]
helper = "!f() { echo username=x; echo password=` + fakegithub.Token + `; }; f"
`

func (c *campaign) startMachine(ctx context.Context, name string) error {
	home, program := filepath.Join(c.Dir, name), filepath.Join(c.Programs, "superagent-machine")
	file, err := c.writeSettings(name, lab.Settings{
		"mode": "open", "allow": []string{"everyone"}, "env": []string{"RAN=" + c.ranFile(name)},
	})
	if err := cmp.Or(err, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600)); err != nil {
		return err
	}
	server := c.replicas[0]
	out, err := c.runAs(ctx, server, server.argv[0], "machine", "add", name, "--shared", "--json", "--config",
		filepath.Join(c.Dir, server.name+".yaml"))
	var added struct{ Code string }
	if err := cmp.Or(err, json.Unmarshal([]byte(out), &added)); err != nil {
		return err
	}
	p := &process{name: name, env: []string{"HOME=" + home}, argv: []string{program, "run", "--config", file}}
	if _, err := c.runAs(ctx, p, program, "join", added.Code, "--config", file); err != nil {
		return err
	}
	c.machines = append(c.machines, p)
	return c.supervise(ctx, p)
}

// ranFile is where each command writes its request's id, before anything else.
func (c *campaign) ranFile(machine string) string { return filepath.Join(c.Dir, machine, "ran") }

func (c *campaign) ranOn(machine *process) []string {
	text, _ := os.ReadFile(c.ranFile(machine.name))
	return strings.Fields(string(text))
}

// nextToRun returns the next machine to begin a command, or another if none soon does.
func (c *campaign) nextToRun(ctx context.Context, otherwise *process) *process {
	before := map[*process]int{}
	for _, m := range c.machines {
		before[m] = len(c.ranOn(m))
	}
	_ = await(ctx, "a command", 3*time.Second, func() bool {
		for m, n := range before {
			if len(c.ranOn(m)) > n {
				otherwise = m
				return true
			}
		}
		return false
	})
	return otherwise
}

func (c *campaign) awaitServers(ctx context.Context) error {
	return await(ctx, "Temporal and the database", startupTime, func() bool {
		var postgresErr error
		if !c.SQLite {
			isReady := filepath.Join(filepath.Dir(c.postgres.argv[0]), "pg_isready")
			_, postgresErr = c.runAs(ctx, c.postgres, isReady, "-d", c.databaseURL)
		}
		_, temporalErr := c.runAs(ctx, c.temporal, c.temporal.argv[0], "operator", "namespace", "describe", "-n",
			"default")
		return postgresErr == nil && temporalErr == nil
	})
}

// awaitHealth waits until every replica takes events.
func (c *campaign) awaitHealth(ctx context.Context) error {
	err := c.awaitServers(ctx)
	for _, url := range c.urls {
		// Enough checks in a row to use up a pool of dead connections.
		passed := 0
		err = cmp.Or(err, await(ctx, url, startupTime, func() bool {
			passed++
			if status(ctx, http.MethodGet, url+"/readyz", nil, nil) != http.StatusOK {
				passed = 0
			}
			return passed > 50
		}))
	}
	return err
}

func await(ctx context.Context, what string, patience time.Duration, ready func() bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("gave up waiting for "+what))
	defer cancel()
	return lab.Await(ctx, func() (bool, error) { return ready(), nil })
}
