//go:build js

package main

import (
	"fmt"
	"syscall/js"
)

// object is a JavaScript dictionary.
type object = map[string]any

// post sends a message to the page.
func post(kind string, message object) {
	message["kind"] = kind
	js.Global().Call("postMessage", message)
}

// outcome is the last word on a job.
type outcome struct {
	tone tone
	text string
}

type tone string

const (
	good    tone = "good"
	doubt   tone = "doubt"
	bad     tone = "bad"
	neutral tone = "neutral"
)

// progress says what the job is doing, and how much of it is done, from 0 to 1.
func progress(done float64, format string, args ...any) {
	post("progress", object{"done": done, "text": fmt.Sprintf(format, args...)})
}

// output is a job's standard output.
type output struct{}

func (output) Write(text []byte) (int, error) {
	post("output", object{"text": string(text)})
	return len(text), nil
}

// count returns a number with its noun.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
