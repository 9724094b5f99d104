//go:build browser && !js

// Package chromium starts the headless browser in which tests run.
package chromium

import (
	"context"
	"os"
	"slices"

	"github.com/chromedp/chromedp"
)

// SwiftShader gives the browser WebGPU, on its software adapter.
var SwiftShader = []chromedp.ExecAllocatorOption{
	chromedp.Flag("enable-unsafe-webgpu", true),
	chromedp.Flag("use-webgpu-adapter", "swiftshader"),
	chromedp.Flag("disable-gpu-watchdog", true), // SwiftShader's compiles look like a hang
	// A test crashes the GPU process, which must not cost the page its WebGPU.
	chromedp.Flag("disable-gpu-process-crash-limit", true),
	chromedp.Flag("disable-domain-blocking-for-3d-apis", true),
}

// Start returns the context of a tab in a new browser, which can reach only this machine.
// The first action starts the browser, and stop ends it.
func Start(ctx context.Context, options ...chromedp.ExecAllocatorOption) (tab context.Context, stop func()) {
	options = slices.Concat(chromedp.DefaultExecAllocatorOptions[:], options, []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	})
	browser, endBrowser := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(browser)
	return tab, func() {
		closeTab()
		endBrowser()
	}
}
