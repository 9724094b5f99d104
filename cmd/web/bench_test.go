//go:build browser && !js

package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// chooseOps unticks the operations, and types others.
func (p *tab) chooseOps(ops string) {
	for p.count("#ops :checked") > 0 {
		p.click("#ops :checked")
	}
	p.set("#other-ops", ops)
}

func TestTheBenchmarkDrawsAsItMeasures(t *testing.T) {
	p := visit(t, newHost(t, "").url)
	value[bool](p, `globalThis.drawn = [], new MutationObserver(() => {
		if (!document.querySelector("#bench .running").hidden) drawn.push(document.querySelectorAll("circle").length);
	}).observe(document.querySelector("#charts"), {childList: true, subtree: true}), true`)
	p.chooseOps("modexp-256")
	p.expect("#run-bench", `^doubt: Timed 1 operation on google swiftshader, which is no GPU`)

	assert.Regexp(t, `^modexp-256[\d.]+ times Go's ratepkgpu on a software adapter: [\d.]+K?/sGo's own packages: [\d.]+K?/s$`, p.text("figcaption"))
	assert.NotContains(t, value[string](p, `document.querySelector("svg").outerHTML`), "NaN")
	points := p.count("circle")
	assert.Positive(t, points)
	for n := range points + 1 {
		assert.Contains(t, value[[]int](p, "drawn"), n, "the chart should grow a point at a time")
	}
}

func TestTheBenchmarkOffersOnlyWhatTheCatalogueHas(t *testing.T) {
	p := visit(t, newHost(t, "").url)
	names := value[[]string](p, `[...document.querySelectorAll("#ops input")].map(box => box.value)
		.concat(document.querySelector("#other-ops").placeholder.split(", "))`)
	assert.Greater(t, len(names), 5)
	for _, name := range names {
		_, err := catalog.Parse(name)
		assert.NoError(t, err)
	}
	p.chooseOps("")
	p.expect("#run-bench", "^bad: choose at least one operation")
	p.chooseOps("<i>p256-sign</i>")
	p.expect("#run-bench", "^bad: .*<i>p256-sign</i>")
}

func TestStopEndsAJobAndTheNextOneRuns(t *testing.T) {
	const neverCompiles = `GPUDevice.prototype.createComputePipelineAsync = () => {
		postMessage({kind: "progress", done: 0, text: "Stuck"});
		%s;
	};`
	for name, c := range map[string]struct{ body, outcome string }{
		"that waits":            {"return new Promise(() => {})", "neutral: Stopped."},
		"that holds its thread": {"for (;;) {}", "neutral: Stopped, by ending the worker."},
	} {
		t.Run(name, func(t *testing.T) {
			p := visit(t, newHost(t, fmt.Sprintf(neverCompiles, c.body)).url)
			if c.outcome == "neutral: Stopped." {
				value[bool](p, "globalThis.setTimeout = () => 0, true") // so that a busy machine cannot pass for a stuck worker
			}
			p.chooseOps("modadd-256")
			p.click("#run-bench")
			p.until(`document.querySelector("#bench .status").textContent === "Stuck"`)
			assert.Zero(t, p.count("[data-starts]:enabled"), "one job runs at a time")
			p.click("#bench .running button")
			assert.Equal(t, c.outcome, p.outcome("#bench"))
			p.expect("#keygen", "^good: ")
		})
	}
}

// A GPU takes another way than a software adapter: its variants are timed first.
func TestTheJobsRunOnWhatPassesForAGPU(t *testing.T) {
	p := visit(t, newHost(t, withAGPU).url)
	p.chooseOps("modadd-256")
	p.expect("#run-bench", `^good: Timed 1 operation on <b>Card</b>\.`)
	assert.Contains(t, p.text("figcaption"), "pkgpu on the GPU: ")
	p.set("#method", program.CIOS)
	p.expect("#run-selftest", "^good: 1 passed on <b>Card</b>")
}
