package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const (
	// patience is far more than any step needs, and far less than the commands would take by themselves.
	patience = 20 * time.Second
	// demoArgs holds, a line each, the arguments of a test binary that is to be demo.
	demoArgs = "PKGPU_TEST_DEMO_ARGS"
	started  = "started\n"
)

// TestBeDemo is the process that the other tests of this file send signals to.
func TestBeDemo(t *testing.T) {
	args := os.Getenv(demoArgs)
	if args == "" {
		t.Skip("only for the children of other tests")
	}
	ctx := catchSignals()
	_, err := os.Stderr.WriteString(started)
	require.NoError(t, err)
	syscall.Exit(run(ctx, strings.Split(args, "\n"), os.Stdin, os.Stdout, os.Stderr))
}

// process is a running demo. Its input stays open, and nothing reads its output unless the test does.
type process struct {
	*testing.T
	cmd                   *exec.Cmd
	stdin, stdout, stderr *os.File
}

func startDemo(t *testing.T, env []string, args ...string) *process {
	executable, err := os.Executable()
	require.NoError(t, err)
	p := &process{T: t, cmd: exec.CommandContext(t.Context(), executable, "-test.run=^TestBeDemo$")}
	p.cmd.Env = slices.Concat(os.Environ(), env, []string{demoArgs + "=--device=cpu\n" + strings.Join(args, "\n")})
	pipe := func() (reader, writer *os.File) {
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
		return reader, writer
	}
	var stdin, stdout, stderr *os.File
	stdin, p.stdin = pipe()
	p.stdout, stdout = pipe()
	p.stderr, stderr = pipe()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = stdin, stdout, stderr
	require.NoError(t, p.cmd.Start())
	_, _ = stdout.Close(), stderr.Close()
	_, err = io.ReadFull(p.stderr, make([]byte, len(started)))
	require.NoError(t, err)
	return p
}

func (p *process) await(condition func() bool) {
	require.Eventually(p, condition, patience, 5*time.Millisecond)
}

// awaitOutput waits until the output's pipe, of 16 pages, is nearly full.
func (p *process) awaitOutput() {
	p.await(func() bool { return unread(p.stdout) > 8*os.Getpagesize() })
}

// unread returns the number of bytes in a pipe.
func unread(pipe *os.File) int {
	n, err := unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
	if err != nil {
		return -1
	}
	return n
}

// interrupt sends one signal, and checks how the process ends.
func (p *process) interrupt(signal syscall.Signal) {
	require.NoError(p, p.cmd.Process.Signal(signal))
	defer time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() }).Stop()
	_ = p.cmd.Wait()
	assert.Equal(p, exitCannotRun, p.cmd.ProcessState.ExitCode(), p.cmd.ProcessState)
	message, err := io.ReadAll(p.stderr)
	require.NoError(p, err)
	assert.Regexp(p, `^(downloading .*\n)?demo: ([\w-]+: )?`+signal.String()+" signal received\n$", string(message))
}

func TestASignalEndsTheWaitForInput(t *testing.T) {
	t.Parallel()
	for _, input := range []string{"half a head", "base,exp,mod\n2,3,5\n"} {
		p := startDemo(t, nil, "modexp")
		_, err := p.stdin.WriteString(input)
		require.NoError(t, err)
		p.await(func() bool { return unread(p.stdin) == 0 })
		p.interrupt(syscall.SIGINT)
	}
}

func TestASignalEndsTheHashingOfAHugeFile(t *testing.T) {
	t.Parallel()
	huge := file(t, nil)
	require.NoError(t, os.Truncate(huge, 1<<40)) // sparse
	p := startDemo(t, nil, "sign", "--key", keyPath(t, "p256"))
	_, err := fmt.Fprintf(p.stdin, "{\"file\": %q}\n", huge)
	require.NoError(t, err)
	p.await(func() bool {
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.cmd.Process.Pid))
		return slices.ContainsFunc(open, func(link string) bool {
			target, _ := os.Readlink(link)
			return target == huge
		})
	})
	p.interrupt(syscall.SIGTERM)
}

func TestASignalEndsBlockedOutputBetweenRows(t *testing.T) {
	t.Parallel()
	input := file(t, []byte("base\n"+strings.Repeat("2\n", 100_000)))
	for _, args := range [][]string{{"modexp", "--exp=1", "--mod=ffffffff", input}, {"keygen", "--curve=p256", "--count=5000"}} {
		p := startDemo(t, nil, args...)
		p.awaitOutput()
		p.interrupt(syscall.SIGINT)
		output, err := io.ReadAll(p.stdout)
		require.NoError(t, err)
		assert.True(t, bytes.HasSuffix(output, []byte("}\n")), args[0])
	}
}

// These rows are too long for a pipe to take whole, so only the wait for the reader saves them.
func TestASlowReaderGetsTheRestOfItsRow(t *testing.T) {
	t.Parallel()
	row := strings.Repeat("x", 30_000) + ",2\n"
	p := startDemo(t, nil, "modexp", "--exp=1", "--mod=7", file(t, []byte("id,base\n"+strings.Repeat(row, 200))))
	p.awaitOutput()
	var output bytes.Buffer
	reading := inBackground(func() {
		for err := error(nil); err == nil; time.Sleep(3 * time.Millisecond) {
			_, err = io.CopyN(&output, p.stdout, pipeBuf)
		}
	})
	p.interrupt(syscall.SIGTERM)
	require.NoError(t, reading.Wait(t.Context()))
	assert.True(t, bytes.HasSuffix(output.Bytes(), []byte("}\n")))
}

func TestASignalLeavesNoKey(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	startDemo(t, nil, "keygen", "--rsa=8192", "--out", filepath.Join(dir, "key"), "--pub", filepath.Join(dir, "pub")).interrupt(syscall.SIGINT)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestASignalEndsABenchmark(t *testing.T) {
	t.Parallel()
	p := startDemo(t, []string{"PATH="}, "bench", "--op=p256-sign", "--batch=1", "--time=1h")
	time.Sleep(returnTime) // so that the signal is likely to meet Go's own signing, which has no context
	p.interrupt(syscall.SIGTERM)
}

// slowTool returns the environment with a stand-in for a program as all of PATH. The stand-in
// leaves its work to a child. running reports whether the stand-in, and that child, are alive.
func slowTool(t *testing.T, name string) (env []string, running func() (tool, child bool)) {
	dir := t.TempDir()
	const script = "#!/bin/sh\n[ $1 = version ] && exit\n[ $1 = create ] && : >half\n/bin/sleep 30 &\necho $$ $! >$0.ids\nwait\n"
	// A descriptor of this process that a concurrent fork inherits would make the script busy.
	syscall.ForkLock.RLock()
	err := os.WriteFile(filepath.Join(dir, name), []byte(script), 0o700)
	syscall.ForkLock.RUnlock()
	require.NoError(t, err)
	alive := func(id int) bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
		return err == nil && !bytes.Contains(status, []byte("zombie"))
	}
	var toolID, childID int
	t.Cleanup(func() {
		if alive(childID) {
			_ = syscall.Kill(childID, syscall.SIGKILL)
		}
	})
	return []string{"PATH=" + dir}, func() (tool, child bool) {
		ids, _ := os.ReadFile(filepath.Join(dir, name+".ids"))
		_, _ = fmt.Sscan(string(ids), &toolID, &childID)
		return alive(toolID), alive(childID)
	}
}

func TestASignalEndsToolsAndTheirChildren(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("set-up went on to its next source") }))
	defer proxy.Close()
	for name, args := range map[string][]string{"openssl": {"bench", "--op=p256-sign", "--batch=1", "--time=1ms"}, "micromamba": {"setup"}} {
		env, running := slowTool(t, name)
		cache := filepath.Join(t.TempDir(), "cache")
		p := startDemo(t, append(env, "PKGPU_CACHE="+cache, "HTTPS_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy="), args...)
		p.await(func() bool { tool, child := running(); return tool && child })
		p.interrupt(syscall.SIGTERM)
		p.await(func() bool { tool, child := running(); return !tool && !child })
		left, _ := filepath.Glob(filepath.Join(cache, "wgpu*"))
		assert.Empty(t, left)
	}
}

func TestAToolEndsWithAKilledProcess(t *testing.T) {
	t.Parallel()
	env, running := slowTool(t, "openssl")
	p := startDemo(t, env, "bench", "--op=p256-sign", "--batch=1", "--time=1ms")
	p.await(func() bool { tool, _ := running(); return tool })
	require.NoError(t, p.cmd.Process.Kill())
	assert.Error(t, p.cmd.Wait())
	p.await(func() bool { tool, _ := running(); return !tool })
}
