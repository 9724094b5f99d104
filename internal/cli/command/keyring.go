package command

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
)

// keyring finds each row's key, and reads each file once while it is in use.
type keyring struct {
	dev      *device.Device
	files    keyfile.Reader
	check    func(*key) error // says why the command cannot use a key
	flagPath string           // --key, or ""
	flagKey  *key

	mu      sync.Mutex
	loaders map[string]func() (*key, error) // by path; each reads its file once
}

const (
	// maxKeptKeys bounds the memory for keys. When there are that many, all are forgotten.
	maxKeptKeys = 1 << 14
	longestPath = 1024 // in practice
)

// ErrKeyItself refuses a key in the place of its path.
var ErrKeyItself = errors.New("--key takes the path of a key file, not the key itself")

// isKeyItself reports whether a key stands where its path should. The error from opening such a
// path would repeat it, secrets and all.
func isKeyItself(path string) bool {
	if len(path) > longestPath || strings.Contains(path, "-----BEGIN") || strings.Contains(path, `"kty"`) {
		return true
	}
	if !encodedSecret.MatchString(path) {
		return false
	}
	_, err := os.Stat(path)
	return err != nil
}

// encodedSecret matches 16 bytes or more in hex, and 32 or more in base64 that is no absolute path.
var encodedSecret = regexp.MustCompile(`^((0x)?[[:xdigit:]]{32,}|[[:alnum:]+][[:alnum:]+/\r\n]{42,}=*)\s*$`)

func newKeyring(dev *device.Device, f Flags, check func(*key) error) (*keyring, error) {
	flagPath := f.Key
	ring := &keyring{dev: dev, files: f.Keys, check: check, flagPath: flagPath, loaders: map[string]func() (*key, error){}}
	if flagPath == "" {
		return ring, nil
	}
	if isKeyItself(flagPath) {
		return nil, ErrKeyItself
	}
	var err error
	ring.flagKey, err = ring.load(flagPath)
	return ring, err
}

// find returns the key for a row whose column key is path, which may be "".
func (ring *keyring) find(path string) (*key, error) {
	switch {
	case path == "" && ring.flagKey == nil:
		return nil, errors.New("the row has no key, and there is no --key")
	case path == "" || path == ring.flagPath:
		return ring.flagKey, nil
	}
	if len(path) > longestPath { // which must not stay in memory
		return ring.loadForRow(path)
	}
	load := ring.loader(path)
	return load() // outside the lock, so that many files load at once
}

func (ring *keyring) loader(path string) func() (*key, error) {
	ring.mu.Lock()
	defer ring.mu.Unlock()
	if load, ok := ring.loaders[path]; ok {
		return load
	}
	if len(ring.loaders) >= maxKeptKeys {
		clear(ring.loaders)
	}
	path = strings.Clone(path) // or its whole line would stay in memory
	load := sync.OnceValues(func() (*key, error) { return ring.loadForRow(path) })
	ring.loaders[path] = load
	return load
}

// loadForRow loads a key that a row names. With --key, rows cannot choose another.
func (ring *keyring) loadForRow(path string) (*key, error) {
	if isKeyItself(path) {
		return nil, errors.New("the column key takes the path of a key file, not the key itself")
	}
	if ring.flagKey != nil {
		if !isSameFile(path, ring.flagPath) {
			return nil, errors.New("the row names another key than --key")
		}
		return ring.flagKey, nil
	}
	if info, err := os.Stat(path); err == nil { // a missing file is reported when it is read
		if err := refuseIrregular(path, info); err != nil {
			return nil, err
		}
	}
	return ring.load(path)
}

func isSameFile(pathA, pathB string) bool {
	a, errA := os.Stat(pathA)
	b, errB := os.Stat(pathB)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func (ring *keyring) load(path string) (*key, error) {
	file, err := ring.files.Read(path)
	if err != nil {
		return nil, err
	}
	k := &key{Key: file}
	if err := ring.check(k); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := k.bind(ring.dev); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return k, nil
}
