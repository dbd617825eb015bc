package endpointagent

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"superagent/endpointagent/internal/egress"
	"superagent/endpointagent/internal/redact"
	"superagent/internal/config"
	"superagent/internal/machine"
)

// secrets are the policy's, by name, each with its Value filled in.
type secrets map[string]loadedSecret

type loadedSecret struct {
	config.Secret
	// key is set if it has hosts.
	key *egress.Key
}

var errKeyOutside = errors.New("a secret with hosts is added by the sandbox's proxy, so it works only in the sandbox")

func loadSecrets(list []config.Secret) (secrets, error) {
	loaded := secrets{}
	for _, s := range list {
		if s.File != "" {
			content, err := os.ReadFile(s.File)
			if err != nil {
				return nil, fmt.Errorf("secret %s: %w", s.Name, err)
			}
			s.Value = strings.TrimSpace(string(content))
		} else if s.Env != "" {
			s.Value = os.Getenv(s.Env)
		}
		if len(s.Value) < redact.MinLength || len(s.Value) > redact.MaxLength {
			return nil, fmt.Errorf("secret %s: it has %d bytes, and needs from %d to %d to be kept out of output",
				s.Name, len(s.Value), redact.MinLength, redact.MaxLength)
		}
		if len(s.Hosts) == 0 {
			loaded[s.Name] = loadedSecret{Secret: s}
			continue
		}
		key, err := egress.NewKey(s.Name, s.Value, s.Header, s.Hosts)
		if err != nil {
			return nil, fmt.Errorf("secret %s: %w", s.Name, err)
		}
		loaded[s.Name] = loadedSecret{s, &key}
	}
	return loaded, nil
}

// keys returns those that the proxy adds.
func (s secrets) keys() []egress.Key { return s.keysOf(slices.Sorted(maps.Keys(s))) }

func (s secrets) keysOf(names []string) (keys []egress.Key) {
	for _, name := range names {
		if key := s[name].key; key != nil {
			keys = append(keys, *key)
		}
	}
	return keys
}

var secretVariable = regexp.MustCompile(`^\w*(?:_KEY|TOKEN|SECRET|PASSWORD)=(.{12,})`)

// redactor knows the secrets, some other values, and those of the worker's variables that are named like keys.
func (s secrets) redactor(others []string) redact.Redactor {
	values := slices.Clone(others)
	for _, secret := range s {
		values = append(values, secret.Value)
	}
	for _, variable := range os.Environ() {
		if match := secretVariable.FindStringSubmatch(variable); match != nil {
			values = append(values, match[1])
		}
	}
	return redact.New(values...)
}

// lend gives a command its secrets, or the use of those that the proxy adds.
func (s secrets) lend(c *command, args machine.RunArgs) error {
	var held []loadedSecret
	for _, name := range args.Secrets {
		switch secret, known := s[name]; {
		case !known:
			return fmt.Errorf("this machine has no secret named %q", name)
		case secret.key == nil:
			held = append(held, secret)
		case !c.Trusted:
			return fmt.Errorf("the secret %s is not for work that nobody asked for, or on a stranger's code", name)
		case args.Outside:
			return errKeyOutside
		default:
			c.Keys, c.env = append(c.Keys, name), append(c.env, name+"="+secret.key.Placeholder)
		}
	}
	if len(held) == 0 {
		return nil
	}
	return hand(c, args.Command, held)
}

// hand puts secrets in a command's environment. No shell runs it, so only the program that may have them gets them.
func hand(c *command, text string, held []loadedSecret) (err error) {
	if c.argv, err = words(text); err != nil {
		return err
	}
	c.holdsSecrets = true
	for _, secret := range held {
		name := secret.Name
		starts := func(program string) bool {
			allowed := strings.Fields(program)
			return len(allowed) > 0 && len(allowed) <= len(c.argv) && slices.Equal(allowed, c.argv[:len(allowed)])
		}
		if !slices.ContainsFunc(secret.Programs, starts) {
			return fmt.Errorf("the secret %s is only for commands that start with one of %q", name, secret.Programs)
		}
		c.env = append(c.env, name+"="+secret.Value)
	}
	c.argv[0], err = exec.LookPath(c.argv[0])
	return err
}

var errNotPlain = errors.New("a command with secrets must be one program and its arguments, with no pipes, " +
	"variables or redirection; the program finds each secret in its environment")

// words splits a command as a shell would, and refuses whatever else a shell would do with it.
func words(command string) (list []string, err error) {
	var (
		word           strings.Builder
		quote          rune
		begun, escaped bool
	)
	for _, r := range strings.TrimSpace(command) + " " {
		switch {
		case escaped:
			escaped = false
			if quote == '"' && !strings.ContainsRune("$`\"\\", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
		case quote != 0 && r == quote:
			quote = 0
		case quote == '\'':
			word.WriteRune(r)
		case r == '\\':
			escaped, begun = true, true
		case r == '$' || r == '`' || quote == 0 && strings.ContainsRune("|&;<>()\n", r):
			return nil, errNotPlain
		case quote == 0 && (r == '\'' || r == '"'):
			quote, begun = r, true
		case quote == 0 && (r == ' ' || r == '\t'):
			if begun {
				list, begun = append(list, word.String()), false
				word.Reset()
			}
		default:
			word.WriteRune(r)
			begun = true
		}
	}
	if begun || len(list) == 0 {
		return nil, errNotPlain
	}
	return list, nil
}
