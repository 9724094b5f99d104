package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

const aPower, itsResult = "base,exp,mod\n02,0a,03e9\n", `{"result":"0017"}` + "\n"

func TestEveryListedDeviceIsTakenByItsID(t *testing.T) {
	tested, table := testenv.Adapter(t).Info(), demo(t, "", "devices").stdout
	var ids []any
	for _, row := range demo(t, "", "devices", "--json").rows(t) {
		ids = append(ids, row["id"])
		assert.Contains(t, table, " "+row["id"].(string)+"\n")
	}
	for _, id := range []string{tested.ID, "cpu"} {
		require.Contains(t, ids, id)
		assert.Equal(t, result{stdout: itsResult}, demo(t, aPower, "modexp", "--device", id))
	}
}

func TestAMessageNamesTheCommandThatHelps(t *testing.T) {
	testenv.Adapter(t)
	for name, advice := range map[string]string{"gpu": "`demo devices`", "vulkan:dead:beef:7": "`demo devices`", "swiftshader 99": "`demo setup --software`"} {
		r := demo(t, aPower, "modexp", "--device", name)
		assert.Equal(t, exitCannotRun, r.status, name)
		assert.Contains(t, r.stderr, advice, name)
	}

	t.Setenv("PKGPU_WGPU_LIBRARY", "")
	t.Setenv("PKGPU_CACHE", t.TempDir())
	if _, err := device.List(t.Context(), nil); err == nil {
		t.Skip("this system has a wgpu-native of its own")
	}
	for _, args := range [][]string{{"devices"}, {"bench", "--op", "none", "--device", "auto"}, {"modexp", "--device", "hardware"}, {"modexp", "--device", "software", "--no-isolate"}} {
		assert.Contains(t, demo(t, aPower, args...).stderr, "not installed; run `demo setup`, or set", args)
	}
}
