//go:build browser && !js

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Preludes that stand for other browsers.
const (
	withoutWebGPU = `delete WorkerNavigator.prototype.gpu;`
	withAGPU      = `Object.defineProperty(GPUAdapter.prototype, "info", {value: {description: "<b>Card</b>"}});`
	withAnIdleGPU = `GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {};`
)

func TestThePageSaysWhatItRunsOn(t *testing.T) {
	for prelude, want := range map[string]struct{ tone, status, choice string }{
		"":            {"doubt", "The only adapter is a software one: google swiftshader", "google swiftshader (software, on the CPU)"},
		withoutWebGPU: {"doubt", "WebGPU is missing: this browser has no WebGPU", "CPU (no shaders)"},
		withAGPU:      {"good", "WebGPU runs on a GPU: <b>Card</b>", "<b>Card</b> (a GPU)"},
	} {
		t.Run(want.choice, func(t *testing.T) {
			p := visit(t, newHost(t, prelude).url)
			assert.Contains(t, p.outcome("#devices"), want.tone+": "+want.status)
			assert.Equal(t, want.choice, p.text("#device :checked"))
		})
	}
}

func TestTheSelfTestGivesAReportToCopy(t *testing.T) {
	method, cases := program.CIOS, 0
	if os.Getenv("PKGPU_TEST_FULL") != "" {
		method = program.Auto
	}
	p := visit(t, newHost(t, "").url)
	p.set("#method", method)
	p.click("#run-selftest")
	outcome, report := p.outcome("#selftest"), p.text("#report")
	t.Log(report)
	for _, c := range catalog.Cases(device.Software) {
		if method == program.Auto || strings.HasPrefix(c.Method, method) {
			cases++
			assert.Regexp(t, `\nok +`+c.Op+` `, report)
		}
	}
	require.Positive(t, cases)
	assert.Equal(t, fmt.Sprintf("good: %d passed on google swiftshader.", cases), outcome)
	assert.Regexp(t, `js/wasm, for .*Chrome/`, report)
	assert.Contains(t, report, "Tested: google swiftshader (software, WebGPU, portable)")

	_, err := chromedp.CallBrowser(p.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted})
	require.NoError(t, err)
	p.click("#copy")
	p.until(`document.querySelector("#copy").textContent !== "Copy the report"`)
	assert.Equal(t, report, value[string](p, "navigator.clipboard.readText()"))
}

func TestTheSelfTestFailsOnAGPUThatComputesNothing(t *testing.T) {
	p := visit(t, newHost(t, withAnIdleGPU).url)
	p.set("#method", program.CIOS)
	p.expect("#run-selftest", `^bad: 0 passed, [1-9]\d* failed`)
	assert.Contains(t, p.text("#report"), "\nFAIL ")
}

func TestASelfTestWithoutWebGPUClaimsNoShader(t *testing.T) {
	p := visit(t, newHost(t, withoutWebGPU).url)
	p.set("#method", program.Ladder)
	p.expect("#run-selftest", `^doubt: \d+ passed on the CPU, so no shader was tested`)
	assert.Contains(t, p.text("#report"), "No GPU: this browser has no WebGPU")
}
