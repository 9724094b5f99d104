package mutation

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/dss"
)

// Trials run in a child process: this test's own executable, started again.

const (
	childVariable = "PKGPU_TEST_MUTATION_CHILD"
	// quickCompiles turns off lavapipe's last optimiser, which would take half of a sweep's time.
	quickCompiles = "GALLIVM_PERF=nopt"
)

// request asks for a trial. The child answers with the verdict of the test, and if that is
// unchanged, with that of the batches.
type request struct {
	Mutant mutant
	Probe  string
}

func TestMain(m *testing.M) {
	// With one seed, hedged signatures can be compared with the CPU's.
	dss.Hedged.Seed = func() []byte { return newRandom("seed").Bytes(dss.SeedSize) }
	if os.Getenv(childVariable) != "" {
		serve()
	}
	m.Run()
}

// serve answers requests. It ends the process when its input ends, even in an endless trial.
func serve() {
	requests := make(chan request)
	go func() {
		for in := json.NewDecoder(os.Stdin); ; {
			var r request
			if in.Decode(&r) != nil {
				os.Exit(0)
			}
			requests <- r
		}
	}()
	ctx, out := context.Background(), json.NewEncoder(os.Stdout)
	for r := range requests {
		p := probes[r.Probe]
		t := must(newTrial(r.Mutant, p))
		v := t.test(ctx, p)
		if v.Outcome == unchanged {
			_ = out.Encode(v)
			v = t.batches(ctx, p)
		}
		t.close()
		_ = out.Encode(v)
	}
}

// child is the parent's side. The zero value has no process yet.
type child struct {
	cmd     *exec.Cmd
	encoder *json.Encoder
	decoder *json.Decoder
	trials  int
}

func (c *child) start(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"=1", quickCompiles), os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	*c = child{cmd: cmd, encoder: json.NewEncoder(in), decoder: json.NewDecoder(out)}
}

func (c *child) stop() {
	if c.cmd != nil {
		_ = c.cmd.Process.Kill()
		_ = c.cmd.Wait()
	}
	*c = child{}
}

// try runs a trial. Its test and its batches may each take as long as the limit.
func (c *child) try(t *testing.T, r request, limit time.Duration) verdict {
	const mostTrials = 1000 // a device keeps its pipelines for good
	if c.cmd == nil || c.trials == mostTrials {
		c.stop()
		c.start(t)
	}
	c.trials++
	require.NoError(t, c.encoder.Encode(r))
	if v := c.await(limit, endless); v.Outcome != unchanged {
		return v
	}
	return c.await(limit, refused)
}

// await returns the next verdict. If none comes it ends the child, and returns the other outcome.
func (c *child) await(limit time.Duration, otherwise outcome) (v verdict) {
	process := c.cmd.Process
	timer := time.AfterFunc(limit, func() { _ = process.Kill() })
	err := c.decoder.Decode(&v)
	switch inTime := timer.Stop(); {
	case !inTime:
		c.stop()
		return verdict{otherwise, "no answer after " + limit.String()}
	case err != nil:
		c.stop()
		return verdict{otherwise, "the process died"}
	}
	return v
}
