package helper

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// staging is an adapter with one staging buffer.
type staging struct {
	gpu.Device
	data []byte
}

func (s staging) Bytes(gpu.Buffer) ([]byte, error) { return s.data, nil }
func (staging) Unmap(gpu.Buffer, int)              {}

func TestTheDriversStagingBuffersAreWiped(t *testing.T) {
	upload, m := staging{data: make([]byte, 6)}, &mirror{usage: gpu.Upload, pane: []byte("key!..")}
	require.NoError(t, m.unmap(upload, 4))
	assert.Equal(t, "key!\x00\x00", string(upload.data))
	require.NoError(t, m.mapped(upload))
	assert.Equal(t, make([]byte, 6), upload.data)

	download, m := staging{data: []byte("key!")}, &mirror{usage: gpu.Download, pane: make([]byte, 4)}
	require.NoError(t, m.mapped(download))
	assert.Equal(t, "key!", string(m.pane))
	assert.Equal(t, make([]byte, 4), download.data)
}

func TestTheSharedMemoryOfALostHelperIsWiped(t *testing.T) {
	layout := Panes{Count: 2, Size: 4096}
	file, memory, err := newMemory(layout.total())
	require.NoError(t, err)
	defer closeAll(file)
	view, err := mapMemory(file, layout.total())
	require.NoError(t, err)
	defer unmapMemory(view)
	c, err := connect(file)
	require.NoError(t, err)
	c.kill()

	d := newDevice(c, memory, layout)
	for range layout.Count {
		b, err := d.NewBuffer(gpu.Upload, 4)
		require.NoError(t, err)
		copy(layout.of(memory, d.buffers[b].pane, 4), "key!")
	}
	require.Equal(t, "key!", string(view[layout.Size:][:4]))
	d.Abandon()
	assert.Equal(t, make([]byte, len(view)), view)
}

func TestATracebackIsNotQuoted(t *testing.T) {
	const said = "panicked at lib.rs: the device is lost\nSIGABRT: abort\n"
	for _, traceback := range []string{"PC=0x7f m=0\n", "goroutine 1 [syscall]:\n", "runtime stack:\n"} {
		var kept tail
		for _, b := range []byte(said + traceback + "rax 0x5ec2e7\n") {
			_, _ = kept.Write([]byte{b})
		}
		assert.Equal(t, said, string(kept.text))
	}
}
