package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"
)

const (
	maxFile    = 1 << 20
	serverEnv  = "SUPERAGENT_"
	machineEnv = "SUPERAGENT_MACHINE_"
)

// othersVariable matches what is not the server's: a machine's, a test's, and what Kubernetes sets for a service.
var othersVariable = regexp.MustCompile(
	`^SUPERAGENT_(MACHINE_|TEST_)|_SERVICE_(HOST|PORT)|_PORT_\d+_|_PORT=(tcp|udp)://`)

func variableOf(prefix, key string) string {
	return prefix + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// strayVariables refuses a variable that looks like a setting and is none.
func strayVariables(settings reflect.Type) error {
	keys := keysOf(settings, "")
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		known := func(key string) bool {
			return variableOf(serverEnv, key) == name || variableOf(serverEnv, key+fileSuffix) == name
		}
		if strings.HasPrefix(name, serverEnv) && !othersVariable.MatchString(pair) &&
			!slices.ContainsFunc(keys, known) {
			return fmt.Errorf("the variable %s names no setting; docs/reference/settings.md lists them", name)
		}
	}
	return nil
}

// sources gathers the settings of a struct: from variables, and below those from
// a file, whose relative paths under pathKeys start at its own folder.
func sources(settings reflect.Type, envPrefix, file string, pathKeys ...string) (*viper.Viper, error) {
	v := viper.New()
	for _, key := range keysOf(settings, "") {
		if err := v.BindEnv(key, variableOf(envPrefix, key)); err != nil {
			return nil, err
		}
	}
	if file == "" {
		return v, nil
	}
	parsed, err := parse(file)
	if err != nil {
		return nil, fmt.Errorf("settings file %s: %w", file, err)
	}
	for _, key := range pathKeys {
		switch value := parsed.Get(key).(type) {
		case string:
			parsed.Set(key, resolve(filepath.Dir(file), value))
		case []any:
			for i, item := range value {
				value[i] = resolve(filepath.Dir(file), fmt.Sprint(item))
			}
		}
	}
	return v, v.MergeConfigMap(parsed.AllSettings())
}

func parse(file string) (*viper.Viper, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	format, read := "yaml", ReadYAML
	if strings.EqualFold(filepath.Ext(file), ".json") {
		format, read = "json", readJSON
	}
	text, err := read(f)
	if err != nil {
		return nil, err
	}
	v := viper.New()
	v.SetConfigType(format)
	return v, v.ReadConfig(bytes.NewReader(text))
}

// resolve makes a path absolute, and reads a leading ~ as a shell would.
func resolve(dir, path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = home + path[1:]
	}
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// keysOf lists the keys of a struct that one variable can set.
func keysOf(t reflect.Type, prefix string) (keys []string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("mapstructure"), ",")
		switch kind := field.Type.Kind(); {
		case field.Anonymous:
			keys = append(keys, keysOf(field.Type, prefix)...)
		case name == "" || name == "-" || kind == reflect.Map ||
			(kind == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct):
		case kind == reflect.Struct:
			keys = append(keys, keysOf(field.Type, prefix+name+".")...)
		default:
			keys = append(keys, prefix+name)
		}
	}
	return keys
}

// decode lays v over the defaults in settings, and refuses a key that it does not know.
func decode[Settings any](v *viper.Viper, settings *Settings) error {
	var seen mapstructure.Metadata
	if err := v.Unmarshal(settings, func(c *mapstructure.DecoderConfig) { c.Metadata = &seen }); err != nil {
		return fmt.Errorf("settings: %w", err)
	}
	if len(seen.Unused) > 0 {
		slices.Sort(seen.Unused)
		return fmt.Errorf("there is no setting named %s; docs/reference/settings.md lists them",
			strings.Join(seen.Unused, " or "))
	}
	return nil
}
