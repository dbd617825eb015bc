package endpointagent

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"superagent/internal/machine"
)

const knownSecret = "the-owners-own-secret"

// fileForm is an encoding, with a word that it can hold.
type fileForm struct {
	name     string
	encoding encoding.Encoding
	word     string
}

var fileForms = []fileForm{
	{"UTF-8", unicode.UTF8, "naïve 🙂 \uFFFD"},
	{"UTF-8 with a mark", unicode.UTF8BOM, "日本語"},
	{"UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "naïve 🙂"},
	{"UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "日本語"},
	{"Windows-1252", charmap.Windows1252, "café “€”"},
	{"KOI8-R", charmap.KOI8R, "привет"},
	{"Shift JIS", japanese.ShiftJIS, "表示ソ"},
}

// sample is a file as its author typed it. One line has the word OLD, which a task is to change.
type sample struct {
	fileForm
	text string
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newSample(random *rand.Rand) sample {
	s := sample{fileForm: pick(random, fileForms...)}
	breaks := pick(random, []string{"\n"}, []string{"\r\n"}, []string{"\r"}, []string{"\n", "\r\n", "\r\r\n"})
	part := func() string {
		return pick(random, "", "}", "\tsame", "trailing  ",
			s.word, machine.Mask, knownSecret, "ghp_"+strings.Repeat("aB3", 12),
			fmt.Sprintf("postgres://shop:hunter%dpass@db/shop", random.IntN(100)))
	}
	count := 1 + random.IntN(12)
	target := random.IntN(count)
	for n := range count {
		lines := []string{part()}
		if n == target {
			lines[0] += " OLD " + part()
		} else if random.IntN(12) == 0 {
			lines = []string{"-----BEGIN " + "PRIVATE KEY-----", "MIIEvQ", "IBADAN==", "-----END PRIVATE KEY-----"}
		}
		for _, line := range lines {
			s.text += line + pick(random, breaks...)
		}
	}
	if random.IntN(3) == 0 {
		s.text = strings.TrimRight(s.text, "\r\n")
	}
	return s
}

// writers are the ways in which a model changes one line of those that it was shown.
var writers = []func(lines []string, at int, line string) (tool string, a args){
	func(lines []string, at int, line string) (string, args) {
		return machine.WriteFileTool, args{"content": strings.Join(slices.Replace(lines, at, at+1, line), "\n") + "\n"}
	},
	func(lines []string, at int, line string) (string, args) {
		return machine.EditFileTool, args{"old": lines[at], "new": line}
	},
	func(lines []string, at int, line string) (string, args) {
		old := strings.Join(lines, "\n")
		edit := args{"old": old, "new": strings.Join(slices.Replace(lines, at, at+1, line), "\n"), "all": true}
		return machine.EditFileTool, args{"edits": []args{edit}}
	},
}

func TestAOneLineChangeAltersThatLineOnlyOrIsRefused(t *testing.T) {
	t.Parallel()
	const parts, seeds = 4, 25 // every call waits for the disk, so the parts run side by side
	for part := range uint64(parts) {
		t.Run(fmt.Sprint(part), func(t *testing.T) { changeOneLine(t, part*seeds, (part+1)*seeds) })
	}
}

func changeOneLine(t *testing.T, firstSeed, endSeed uint64) {
	t.Parallel()
	r, dir := rigWith(t, nil)
	r.options.Unseen = []string{knownSecret}
	r.restart()
	for seed := firstSeed; seed < endSeed; seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		s := newSample(random)
		word := pick(random, "NEW", "NEW", "", "né")
		before, err := s.encoding.NewEncoder().String(s.text)
		require.NoError(t, err)
		want, unfit := s.encoding.NewEncoder().String(strings.Replace(s.text, "OLD", word, 1))
		r.beTask(fmt.Sprint("task_", seed))
		for n, write := range writers {
			name := fmt.Sprint(seed, "-", n)
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(before), 0o600))
			lines := r.look(name)
			at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "OLD") })
			tool, a := write(lines, at, strings.Replace(lines[at], "OLD", word, 1))
			a["path"] = name
			u := r.useHaving(machine.Seen{Mask: true}, tool, a)
			about := fmt.Sprintf("seed %d, writer %d, %s, %q: %s", seed, n, s.name, s.text, u.Output)
			switch got := contentOf(t, dir, name); {
			case u.Failed:
				assert.Equal(t, before, got, about)
				assert.True(t, !isASCII(word) && strings.Contains(u.Output, "not UTF-8"),
					"refused for no good reason: "+about)
			case isASCII(before) && !isASCII(word): // nothing in the file says that it is not UTF-8
				assert.Equal(t, strings.Replace(before, "OLD", word, 1), got, about)
			default:
				require.NoError(t, unfit, about)
				assert.Equal(t, want, got, about)
			}
		}
	}
}

func TestLinesThatAreDeletedLeaveTheOthersAsTheyWere(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var before, after, want strings.Builder
		for n := range 1 + random.IntN(600) {
			line, end := fmt.Sprint("line ", n), pick(random, "\n", "\r\n")
			before.WriteString(line + end)
			if random.IntN(4) > 0 {
				after.WriteString(line + "\n")
				want.WriteString(line + end)
			}
		}
		d, err := parseDocument("file", []byte(before.String()), nil)
		require.NoError(t, err)
		got, err := d.apply(splicesBetween(d.shown, after.String()))
		require.NoError(t, err)
		require.Equal(t, want.String(), string(got), "seed %d", seed)
	}
}
