//go:build !windows

package setup

import "runtime"

// systemFolders returns the folders where the system keeps libraries.
func systemFolders() []string {
	if runtime.GOOS == "darwin" {
		return []string{"/usr/local/lib", "/opt/homebrew/lib"}
	}
	return []string{"/usr/local/lib", "/usr/lib/" + machine() + "-linux-gnu", "/usr/lib64", "/usr/lib"}
}
