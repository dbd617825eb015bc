package stories

import (
	"os/exec"
	"strings"
	"sync"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

// tab is someone at the console, in a headless Chromium that can reach nothing but loopback.
type tab struct {
	*team
	page *rod.Page
}

// browse signs a person in. An error in a script, or a breach of the content policy, fails the story.
func (tm *team) browse(person string) tab {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		testkit.Missing(tm, "chromium is not installed")
	}
	process := launcher.New().Bin(chromium).Leakless(false).NoSandbox(true).
		Set("disable-background-networking").Set("disable-component-update").Set("disable-gpu").Set("no-proxy-server").
		// With no GPU, a pulsing dot costs more than all else.
		Set("force-prefers-reduced-motion").Set("disable-smooth-scrolling").
		// A page that cannot be kept for Back is drawn in the frame of the last, which is cheaper.
		Set("disable-back-forward-cache").Append("disable-features", "RenderDocument").
		// The address bar is a web page too, which a headless browser draws for nobody.
		Append("disable-features", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	address, err := process.Launch()
	require.NoError(tm, err)
	tm.Cleanup(func() {
		process.Kill()
		process.Cleanup()
	})
	browser := rod.New().ControlURL(address).NoDefaultDevice().Context(tm.Context())
	require.NoError(tm, browser.Connect())
	page, err := browser.Page(proto.TargetCreateTarget{})
	require.NoError(tm, err)

	var (
		mu     sync.Mutex
		faults []string
	)
	note := func(fault string) {
		mu.Lock()
		defer mu.Unlock()
		faults = append(faults, fault)
	}
	go page.EachEvent(
		func(e *proto.RuntimeExceptionThrown) { note(e.ExceptionDetails.Exception.Description) },
		func(e *proto.LogEntryAdded) {
			if e.Entry.Source == proto.LogLogEntrySourceSecurity {
				note(e.Entry.Text)
			}
		},
	)()
	tm.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		assert.Empty(tm, faults, "faults in the browser")
	})

	b := tab{tm, page}
	b.resize(1280, 800)
	b.signInAs(person)
	return b
}

func (b tab) signInAs(person string) {
	b.open(strings.TrimPrefix(b.signInLink(person), b.url))
	b.press("Sign in as")
	b.see(".me", "Sign out")
}

func (b tab) resize(width, height int) {
	require.NoError(b, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{
		Width: width, Height: height, DeviceScaleFactor: 1,
	}))
}

func (b tab) open(path string) {
	b.Helper()
	require.NoError(b, b.page.Navigate(b.url+path))
	require.NoError(b, b.page.WaitLoad())
}

// eval returns what a script does as text, or nothing while a page is on its way.
func (b tab) eval(script string, arguments ...any) string {
	result, err := b.page.Timeout(patience).Eval(script, arguments...)
	if err != nil {
		return ""
	}
	return result.Value.String()
}

// see waits until the page has loaded, and something that a selector picks shows some words.
// A refresh can show what a form did while that is still busy and takes no more, so it waits for forms too.
func (b tab) see(selector, words string) {
	b.Helper()
	defer func() {
		if b.Failed() {
			b.Log("the page reads:\n", b.eval(`() => document.body.innerText`))
		}
	}()
	b.await(selector+" to show "+words, func() bool {
		return b.eval(`(selector, words) => document.readyState === "complete" &&
			!document.querySelector("form[aria-busy]") &&
			[...document.querySelectorAll(selector)].some((e) => e.checkVisibility() && e.innerText.includes(words))`,
			selector, words) == "true"
	})
}

// press clicks the first button, link or choice with some words.
func (b tab) press(words string) {
	b.Helper()
	const pressable = "button, a, label, summary"
	b.see(pressable, words)
	element, err := b.page.Timeout(patience).ElementByJS(rod.Eval(`(selector, words) =>
		[...document.querySelectorAll(selector)].find((e) => e.checkVisibility() && e.innerText.includes(words))`,
		pressable, words))
	require.NoError(b, err)
	require.NoError(b, element.Click(proto.InputMouseButtonLeft, 1))
}

// fill replaces what a field holds.
func (b tab) fill(selector, text string) {
	b.Helper()
	b.see(selector, "")
	element, err := b.page.Timeout(patience).Element(selector)
	require.NoError(b, err)
	require.NoError(b, element.SelectAllText())
	require.NoError(b, element.Input(text))
}

func (b tab) keys(keys ...input.Key) { require.NoError(b, b.page.Keyboard.Type(keys...)) }

// write sends words from the page's composer.
func (b tab) write(text string) {
	b.Helper()
	b.fill("[data-send]", text)
	b.keys(input.Enter)
}
