package config

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/viper"
)

// fileSuffix turns a key, or in capitals its variable, into the name of a file that holds the value.
const fileSuffix = "_file"

// valueFiles reads the settings that are given as files.
type valueFiles struct {
	// dir is where the settings file's relative paths start.
	dir   string
	paths []string
	errs  []error
}

// withFiles returns v with each file's contents in place of its name, and the files that it read.
func withFiles(v *viper.Viper, settings reflect.Type, dir string) (*viper.Viper, []string, error) {
	files, values, read := valueFiles{dir: dir}, v.AllSettings(), viper.New()
	files.fill(values, settings, "")
	return read, files.paths, errors.Join(append(files.errs, read.MergeConfigMap(values))...)
}

func (f *valueFiles) fill(values map[string]any, t reflect.Type, prefix string) {
	keys := keysOf(t, "")
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("mapstructure"), ",")
		switch kind := field.Type.Kind(); {
		case field.Anonymous:
			f.fill(values, field.Type, prefix)
		case name == "" || name == "-" || kind == reflect.Map || slices.Contains(keys, name+fileSuffix):
		case kind == reflect.Struct:
			section, found := values[name].(map[string]any)
			if !found {
				section = map[string]any{}
			}
			f.fill(section, field.Type, prefix+name+".")
			if len(section) > 0 {
				values[name] = section
			}
		case kind == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct:
			items, _ := values[name].([]any)
			for i, item := range items {
				if section, ok := item.(map[string]any); ok {
					f.fill(section, field.Type.Elem(), fmt.Sprintf("%s%s[%d].", prefix, name, i))
				}
			}
		default:
			if err := f.fillValue(values, prefix, name, kind == reflect.Slice); err != nil {
				f.errs = append(f.errs, fmt.Errorf("%s%s%s: %w", prefix, name, fileSuffix, err))
			}
		}
	}
}

func (f *valueFiles) fillValue(values map[string]any, prefix, name string, isList bool) error {
	path := ""
	if given := values[name+fileSuffix]; given != nil {
		path = resolve(f.dir, fmt.Sprint(given))
	}
	delete(values, name+fileSuffix)
	variable := os.Getenv(variableOf(serverEnv, prefix+name))
	pathVariable := os.Getenv(variableOf(serverEnv, prefix+name+fileSuffix))
	switch {
	case pathVariable != "" && variable == "":
		path = resolve(".", pathVariable)
	case pathVariable == "" && (variable != "" || path == ""):
		return nil
	case values[name] != nil && values[name] != "":
		return fmt.Errorf("give it or %s%s, not both", prefix, name)
	}
	text, err := readValue(path)
	values[name] = text
	if isList {
		values[name] = strings.Fields(text)
	}
	f.paths = append(f.paths, path)
	return err
}

func readValue(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	contents, err := readText(file)
	text := strings.TrimFunc(string(contents), func(r rune) bool { return unicode.IsSpace(r) || isInvisible(r) })
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", path, err)
	case text == "":
		return "", fmt.Errorf("%s is empty", path)
	}
	return text, nil
}
