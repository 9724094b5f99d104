//go:build browser && !js

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tab is the page, with what a visitor can do to it.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// visit opens the page, and waits until it has looked for a GPU. An uncaught exception fails the test.
func visit(t *testing.T, url string) *tab {
	ctx, closeTab := chromedp.NewContext(firstTab)
	t.Cleanup(closeTab)
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			t.Errorf("uncaught: %s %+v", thrown.ExceptionDetails.Text, thrown.ExceptionDetails.Exception)
		}
	}))
	p := &tab{t: t, ctx: ctx}
	p.do(chromedp.EmulateViewport(1000, 900), chromedp.Navigate(url))
	p.until(`document.querySelector("#devices .status:is(.good, .doubt, .bad)")`)
	return p
}

// in returns the same tab for a subtest.
func (p *tab) in(t *testing.T) *tab { return &tab{t: t, ctx: p.ctx} }

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, steps...))
}

func send[P, R any](p *tab, command cdp.Command[P, R], params P) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, command, params)
	require.NoError(p.t, err)
}

func value[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(p.t, err)
	return result
}

// until waits for a condition, for as long as -timeout allows.
func (p *tab) until(format string, args ...any) {
	p.t.Helper()
	for !value[bool](p, "Boolean("+format+")", args...) {
		time.Sleep(20 * time.Millisecond)
	}
}

func (p *tab) text(selector string) string {
	return value[string](p, `document.querySelector(%q).textContent`, selector)
}

func (p *tab) count(selector string) int {
	return value[int](p, `document.querySelectorAll(%q).length`, selector)
}

func (p *tab) shows(selector string) bool {
	return value[bool](p, `document.querySelector(%q).checkVisibility()`, selector)
}

func (p *tab) click(selector string) { p.do(chromedp.Click(chromedp.CSS(selector))) }

// set gives a field a value, which a list must offer.
func (p *tab) set(selector, to string) {
	require.Equal(p.t, to, value[string](p, `(field => (field.value = %q, field.value))(document.querySelector(%q))`, to, selector))
}

// drop drags files or folders onto a zone, and waits until the page has listed them.
func (p *tab) drop(zone string, paths ...string) {
	at := value[[]float64](p, `(zone => {
		zone.scrollIntoView();
		zone.querySelector("p").textContent = "";
		const {x, y} = zone.getBoundingClientRect();
		return [x + 8, y + 8];
	})(document.querySelector(%q))`, zone)
	data := &input.DragData{Items: []*input.DragDataItem{}, DragOperationsMask: 1}
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		require.NoError(p.t, err)
		data.Files = append(data.Files, absolute)
	}
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		send(p, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at[0], Y: at[1], Data: data})
	}
	p.until(`!["", "Listing the files"].includes(document.querySelector(%q).textContent)`, zone+" p")
}

// save follows a link that saves a file, and returns the file's path.
func (p *tab) save(link, name string) string {
	folder := p.t.TempDir()
	_, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder})
	require.NoError(p.t, err)
	p.click(link)
	path := filepath.Join(folder, name)
	require.Eventually(p.t, func() bool { info, err := os.Stat(path); return err == nil && info.Size() > 0 }, 2*time.Minute, 20*time.Millisecond)
	return path
}

// outcome waits until a section's job has ended, and returns its status as "tone: text".
func (p *tab) outcome(section string) string {
	p.until(`!document.querySelector("%s .running:not([hidden])")`, section)
	tone := value[string](p, `document.querySelector("%s .status").className`, section)
	return strings.TrimPrefix(tone, "status ") + ": " + p.text(section+" .status")
}

// expect clicks a button, and matches the outcome of its job.
func (p *tab) expect(button, pattern string) {
	p.t.Helper()
	p.click(button)
	assert.Regexp(p.t, pattern, p.outcome("#"+value[string](p, `document.querySelector(%q).closest("section").id`, button)))
}
