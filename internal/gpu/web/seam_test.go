//go:build js

package web_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/web"
)

const size = 256

// seam is a device with one buffer for each direction.
type seam struct {
	gpu.Device
	t                *testing.T
	upload, download gpu.Range
}

func openSeam(t *testing.T) *seam {
	adapters, err := web.Adapters()
	require.NoError(t, err)
	dev, err := adapters[0].Open()
	require.NoError(t, err)
	t.Cleanup(dev.Close)
	whole := func(usage gpu.Usage) gpu.Range {
		b, err := dev.NewBuffer(usage, size)
		require.NoError(t, err)
		return gpu.Range{Buffer: b, Size: size}
	}
	return &seam{Device: dev, t: t, upload: whole(gpu.Upload), download: whole(gpu.Download)}
}

func (s *seam) wait(future *gpu.Future) error {
	for {
		if done, err := future.Done(); done {
			return err
		}
		s.Pause()
	}
}

func (s *seam) mapped(r gpu.Range) []byte {
	require.NoError(s.t, s.wait(s.Map(r.Buffer, r.Size)))
	data, err := s.Bytes(r.Buffer)
	require.NoError(s.t, err)
	return data
}

func (s *seam) copyUpToDown() error {
	future, err := s.Submit([]gpu.Command{gpu.Copy{From: s.upload, To: s.download}})
	if err != nil {
		return err
	}
	return s.wait(future)
}

func TestEveryCopyOfAStagingBufferIsWiped(t *testing.T) {
	// `left` gets the largest byte of each mapping, as it is unmapped.
	wrap(t, "GPUBuffer.prototype.getMappedRange", "return this.range = real()")
	wrap(t, "GPUBuffer.prototype.unmap", "globalThis.left = Math.max(...new Uint8Array(this.range)); return real()")
	s, secret, zeros := openSeam(t), bytes.Repeat([]byte{0xa5}, size), make([]byte, size)

	upload := s.mapped(s.upload)
	copy(upload, secret)
	s.Unmap(s.upload.Buffer, size)
	require.Equal(t, 0xa5, eval("left").Int())
	assert.Equal(t, zeros, upload, "the upload's mirror")
	require.NoError(t, s.copyUpToDown())
	s.mapped(s.upload)
	assert.Zero(t, eval("left").Int(), "what the GPU process was last given")

	download := s.mapped(s.download)
	require.Equal(t, secret, download)
	assert.Zero(t, eval("left").Int(), "the download's ArrayBuffer")
	s.Unmap(s.download.Buffer, 0)
	assert.Equal(t, zeros, s.mapped(s.download), "the download in the GPU process")

	copy(upload, secret)
	copy(download, secret)
	s.Free(s.upload.Buffer)
	assert.Equal(t, zeros, upload, "a mirror that is freed")
	s.Abandon()
	assert.Equal(t, zeros, download, "the mirror of a lost device")
	assert.Zero(t, s.Handles())
}

func TestFreeingABufferThatIsBeingMappedIsNoError(t *testing.T) {
	s := openSeam(t)
	future := s.Map(s.upload.Buffer, size)
	s.Free(s.upload.Buffer)
	assert.NoError(t, s.wait(future))
	assert.Equal(t, 1, s.Handles())
}

func TestARefusedSubmissionNeverLooksDone(t *testing.T) {
	s := openSeam(t)
	s.mapped(s.upload)
	err := s.copyUpToDown()
	assert.ErrorIs(t, err, gpu.ErrLost)
	assert.ErrorContains(t, err, "mapped")
	assert.ErrorIs(t, s.Poll(), gpu.ErrLost)
}

func TestAFailedCompileLeavesTheDeviceWorking(t *testing.T) {
	s := openSeam(t)
	for source, cause := range map[string]string{"fn (": "WGSL", "@compute @workgroup_size(1) fn other() {}": "main"} {
		_, err := s.Compile(source)
		assert.ErrorContains(t, err, cause)
	}
	assert.NoError(t, s.copyUpToDown())
}

func TestClosingEndsACompile(t *testing.T) {
	s := openSeam(t)
	wrap(t, "GPUDevice.prototype.createComputePipelineAsync", "globalThis.compiling = true; return new Promise(() => {})")
	go func() {
		for !eval("globalThis.compiling").Truthy() {
			s.Pause()
		}
		s.Close()
	}()
	_, err := s.Compile("@compute @workgroup_size(1) fn main() {}")
	assert.ErrorContains(t, err, "closed")
}
