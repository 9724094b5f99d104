//go:build browser && !js

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnceLoadedNeitherThePageNorAWorkerReachesAnyHost(t *testing.T) {
	other := newHost(t, "")
	// A worker holds back each last message until its requests have been refused or answered.
	const tryHosts = `Promise.allSettled([%q, location.origin + "/probe"].map(url => fetch(url, {mode: "no-cors"})))`
	try := fmt.Sprintf(tryHosts, other.url)
	own := newHost(t, `const post = postMessage; postMessage = m => m.kind === "end" ? `+try+`.then(() => post(m)) : post(m);`)
	p := visit(t, own.url)
	loaded := own.requests()
	for _, path := range loaded {
		_, err := os.Stat(filepath.Join(built("site"), path))
		assert.NoError(t, err, "the page asked for what is not its own")
	}

	release(t)
	p.expect("#keygen", "^good: ")
	p.drop("#files", "dist")
	p.expect("#sign", "^good: ")
	value[bool](p, `%s.then(() => true)`, try)
	assert.Equal(t, loaded, own.requests())
	assert.Empty(t, other.requests())
}

func TestThePageLoadsNoScriptFromElsewhere(t *testing.T) {
	other := newHost(t, "")
	own := newHost(t, "")
	script := filepath.Join(built("site"), "main.js")
	original := read(t, script)
	write(t, script, fmt.Sprintf("await import(%q).catch(() => {});\n%s", other.url+"dom.js", original))
	defer write(t, script, original)
	visit(t, own.url)
	assert.Empty(t, other.requests())
}

func TestNoWorkerOutlastsItsJob(t *testing.T) {
	p := visit(t, newHost(t, "").url)
	p.expect("#keygen", "^good: ")
	require.Eventually(t, func() bool {
		targets, err := chromedp.Targets(p.ctx)
		return err == nil && !slices.ContainsFunc(targets, func(info *target.Info) bool { return info.Type == "worker" })
	}, 2*time.Minute, 50*time.Millisecond)
}
