//go:build !js

package parallel

// yield has nothing to do where goroutines are preempted.
func yield() {}
