//go:build !windows

package wgpu

func chooseBackends(extras *instanceExtras) error {
	extras.backends = instanceVulkan | instanceMetal
	return nil
}
