//go:build !unix

package tool

import "os/exec"

// killAsGroup leaves cmd as it is. On Windows, Ctrl-C reaches every process of the console.
func killAsGroup(*exec.Cmd) {}
