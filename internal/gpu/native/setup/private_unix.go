//go:build !windows

package setup

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// checkPrivate fails unless only the user, or root, can change a file or a folder. Its mode counts
// only if other users can reach it: conda leaves files that their group may write.
func checkPrivate(path string, info fs.FileInfo, reachable bool) error {
	const root, othersWrite = 0, 0o022
	if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != os.Geteuid() && owner != root {
		return fmt.Errorf("other users can write to %s (it belongs to user %d, not to you or root)", path, owner)
	}
	if reachable && info.Mode()&othersWrite != 0 {
		return fmt.Errorf("other users can write to %s (its mode is %#o; see `chmod go-w`)", path, info.Mode().Perm())
	}
	return nil
}

// othersCanEnter reports whether users besides a folder's owner can reach what is in it.
func othersCanEnter(folder fs.FileInfo) bool { return folder.Mode()&0o011 != 0 }

// makeFolder creates a folder that all can read and only the user can change, whatever the umask.
func makeFolder(path string) error {
	if err := os.Mkdir(path, modeRunnable); err != nil {
		return err
	}
	return os.Chmod(path, modeRunnable)
}
