//go:build browser && !js

package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of the page, which then runs its jobs on the adapter first")

func TestTheKeyboardReachesEveryControlAndRunsAJob(t *testing.T) {
	p := visit(t, newHost(t, "").url)
	controls := value[int](p, `document.querySelector("details").open = true,
		(globalThis.controls = [...document.querySelectorAll("a, button, input, select, summary")].filter(c => c.checkVisibility())).length`)
	require.Greater(t, controls, 20)
	for i := range controls {
		p.do(chromedp.KeyEvent(kb.Tab))
		require.Equal(t, i, value[int](p, "controls.indexOf(document.activeElement)"))
		assert.True(t, value[bool](p, `(c => (c.labels?.[0] ?? c).textContent.trim() !== "")(document.activeElement)`), "control %d has no label", i)
	}
	p.do(chromedp.Focus(chromedp.CSS("#keygen")), chromedp.KeyEvent(kb.Enter))
	assert.Contains(t, p.outcome("#signatures"), "good: Made")
	assert.Equal(t, "keygen", value[string](p, "document.activeElement.id"), "the focus should come back from Stop")
}

// brightness is that of a colour of an element, from 0 to 255.
func (p *tab) brightness(selector, property string) int {
	return value[int](p, `Math.max(...getComputedStyle(document.querySelector(%q)).%s.match(/\d+/g))`, selector, property)
}

func TestThePageFitsEachScreenInLightAndDark(t *testing.T) {
	release(t)
	p := visit(t, newHost(t, "").url)
	if *screenshots == "" {
		write(t, "dist/"+strings.Repeat("long", 50), "")
		p.set("#device", "cpu")
		p.chooseOps("modadd-256")
	} else {
		require.NoError(t, os.Rename("dist/"+markup, "dist/notes.txt"))
	}
	p.set("#method", "ladder")
	p.expect("#run-selftest", " passed on ")
	p.expect("#run-bench", "^doubt: Timed")
	p.expect("#keygen", "^good: ")
	p.drop("#files", "dist")
	p.expect("#sign", "^good: ")

	for _, width := range []int{320, 1000} {
		for _, scheme := range []string{"light", "dark"} {
			p.do(chromedp.EmulateViewport(int64(width), 800))
			send(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			assert.LessOrEqual(t, value[int](p, "document.documentElement.scrollWidth"), width)
			assert.Equal(t, scheme == "light", p.brightness("section", "backgroundColor") > 128)
			assert.Equal(t, scheme == "dark", p.brightness("section", "color") > 128)
			if *screenshots != "" {
				picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
				require.NoError(t, err)
				write(t, filepath.Join(*screenshots, fmt.Sprintf("%d-%s.png", width, scheme)), string(picture))
			}
		}
	}
}
