package main

import (
	"bufio"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// children returns the ids of the living processes that p has started.
func (p *process) children() (ids []int) {
	folders, err := filepath.Glob("/proc/[0-9]*")
	require.NoError(p, err)
	for _, folder := range folders {
		text, _ := os.ReadFile(folder + "/status") // the process may have ended
		status := string(text)
		if strings.Contains(status, fmt.Sprintf("\nPPid:\t%d\n", p.cmd.Process.Pid)) && !strings.Contains(status, "\nState:\tZ") {
			id, err := strconv.Atoi(filepath.Base(folder))
			require.NoError(p, err)
			ids = append(ids, id)
		}
	}
	return ids
}

func TestTheDriverIsIsolatedExceptInBench(t *testing.T) {
	for args, helpers := range map[string]int{"modexp": 1, "modexp --no-isolate": 0, "bench --time 1h": 0, "bench --time 1h --isolate": 1} {
		p := startDemo(t, nil, onAdapter(t, strings.Fields(args)...)...)
		_, err := p.stdin.WriteString(aPower)
		require.NoError(t, err)
		_, err = bufio.NewReader(p.stdout).ReadString('\n')
		require.NoError(t, err)
		assert.Len(t, p.children(), helpers, args)
		p.interrupt(syscall.SIGTERM)
	}
}

func TestACommandOutlivesItsDriver(t *testing.T) {
	p := startDemo(t, nil, onAdapter(t, "modexp")...)
	answers := bufio.NewReader(p.stdout)
	header, row, _ := strings.Cut(aPower, "\n")
	_, err := p.stdin.WriteString(header + "\n")
	require.NoError(t, err)
	for range 2 {
		_, err := p.stdin.WriteString(row)
		require.NoError(t, err)
		answer, err := answers.ReadString('\n')
		require.NoError(t, err)
		assert.Equal(t, itsResult, answer)
		helpers := p.children()
		require.Len(t, helpers, 1)
		require.NoError(t, syscall.Kill(helpers[0], syscall.SIGKILL))
	}
	require.NoError(t, p.stdin.Close())
	require.NoError(t, p.cmd.Wait())
	message, err := io.ReadAll(p.stderr)
	require.NoError(t, err)
	assert.Contains(t, string(message), "no row was lost, though the GPU was lost")
}

func TestBenchSaysThatTheGPUFailed(t *testing.T) {
	p := startDemo(t, nil, onAdapter(t, strings.Fields("bench --isolate --no-peers --time 1s --op modadd-256 --batch 1,2,3,4,5,6,7,8")...)...)
	_, err := bufio.NewReader(p.stdout).ReadString('\n')
	require.NoError(t, err)
	helpers := p.children()
	require.Len(t, helpers, 1)
	require.NoError(t, syscall.Kill(helpers[0], syscall.SIGKILL))
	require.NoError(t, p.cmd.Wait())
	message, err := io.ReadAll(p.stderr)
	require.NoError(t, err)
	assert.Contains(t, string(message), "the figures may be too low, since the GPU failed at some of the work: the GPU was lost")
}

func TestAProgramStartedThroughTheDynamicLoaderHasAHelperToo(t *testing.T) {
	program, err := os.Executable()
	require.NoError(t, err)
	binary, err := elf.Open(program)
	require.NoError(t, err)
	defer func() { _ = binary.Close() }()
	loader, err := binary.Section(".interp").Data()
	require.NoError(t, err)

	command := exec.CommandContext(t.Context(), strings.TrimRight(string(loader), "\x00"), program, "-test.run=^TestBeDemo$")
	command.Env = append(os.Environ(), demoArgs+"="+strings.Join(onAdapter(t, "modexp"), "\n"))
	command.Stdin = strings.NewReader(aPower)
	output, err := command.Output()
	require.NoError(t, err)
	assert.Equal(t, itsResult, string(output))
}
