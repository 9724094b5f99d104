package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// The cache holds nothing secret. All may read it, so that root can install it for other users.
const (
	modeReadable = 0o644
	modeRunnable = 0o755 // folders too
)

// makeFolders creates dir and its missing parents. Those that exist keep their modes.
func makeFolders(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return explainDenial(dir, err)
	}
	if err := makeFolders(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := makeFolder(dir); !errors.Is(err, fs.ErrExist) { // another set-up may be ahead
		return err
	}
	return nil
}

// share lets all users read what is below dir, and only the owner change it, whatever modes the
// packages and the umask gave it. dir opens last, so that nothing is ever in reach and writable.
func share(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := entry.Info()
		switch {
		case err != nil:
		case info.IsDir():
			err = share(path)
		case !info.Mode().IsRegular(): // a link has no mode of its own
		case info.Mode()&0o100 != 0:
			err = os.Chmod(path, modeRunnable)
		default:
			err = os.Chmod(path, modeReadable)
		}
		if err != nil {
			return err
		}
	}
	return os.Chmod(dir, modeRunnable)
}
