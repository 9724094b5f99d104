//go:build !windows

package setup

import (
	"fmt"
	"os"
	"syscall"
)

// checkPrivate fails unless only the user, or root, can write to dir.
func checkPrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	if info.Mode().Perm()&0o022 != 0 || owner != os.Geteuid() && owner != 0 {
		return fmt.Errorf("other users can write to %s (it needs your ownership and mode 0700)", dir)
	}
	return nil
}
