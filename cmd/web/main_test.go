//go:build browser && !js

package main

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneCommandServesThePageOnLoopback(t *testing.T) {
	server := exec.CommandContext(t.Context(), built("web"))
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has ended it
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(line)
	require.NotEmpty(t, url, line)
	visit(t, url).expect("#keygen", "^good: ")
}

func TestACommandThatCannotRunSaysWhy(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = taken.Close() }()
	_, port, err := net.SplitHostPort(taken.Addr().String())
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	for args, cause := range map[string]string{
		"--port " + port: "address already in use",
		"--port 65536":   "--port",
		"build":          "<folder>",
		"build site":     "a clone of pkgpu as the working directory",
		"build " + filepath.Join(write(t, "file", ""), "site"): "not a directory",
	} {
		command := exec.CommandContext(t.Context(), built("web"), strings.Fields(args)...)
		output, _ := command.CombinedOutput()
		assert.Equal(t, 2, command.ProcessState.ExitCode(), args)
		assert.Contains(t, string(output), cause)
	}
}

func TestAHostThatLacksTheProgramIsNamedAsTheCause(t *testing.T) {
	program := filepath.Join(built("site"), "pkgpu.wasm")
	require.NoError(t, os.Rename(program, program+".away"))
	defer func() { require.NoError(t, os.Rename(program+".away", program)) }()
	p := visit(t, newHost(t, "").url)
	assert.Regexp(t, "^bad: pkgpu cannot be loaded: .*404 for pkgpu.wasm", p.outcome("#devices"))
	assert.Zero(t, p.count("[data-starts]:enabled"))
}
