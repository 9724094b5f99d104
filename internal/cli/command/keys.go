package command

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/rsa"
)

var errPublic = errors.New("this is a public key, and the command needs a private one")

// key is a key file. If it is private, one of the other three holds it, bound to the device.
type key struct {
	*keyfile.Key
	rsaKey   *rsa.Key
	dsaKey   *dsa.Key
	curveKey *curve.Key
}

func (k *key) scheme() scheme {
	switch {
	case k.RSA != nil:
		return schemeRSA
	case k.DSA != nil:
		return schemeDSA
	}
	return schemeECDSA
}

// bind checks the key, and binds it to dev if it is private. Public RSA and DSA keys are checked
// by each call that takes them.
func (k *key) bind(dev *device.Device) (err error) {
	switch {
	case k.Private && k.scheme() == schemeRSA:
		k.rsaKey, err = rsa.NewKey(dev, k.RSA)
	case k.Private && k.scheme() == schemeDSA:
		k.dsaKey, err = dsa.NewKey(dev, k.DSA)
	case k.Private:
		err = k.bindScalar(dev)
	case k.scheme() == schemeECDSA:
		_, err = k.Curve.ParsePublicKey(k.Point)
	}
	return err
}

// bindScalar binds a private curve key, checks the file's point if there is one, and sets Point
// to that of the scalar.
func (k *key) bindScalar(dev *device.Device) (err error) {
	k.curveKey, err = k.Curve.NewKey(dev, k.Scalar)
	if err != nil {
		return err
	}
	derived := k.curveKey.Public()
	if k.Point != nil {
		stored, err := k.Curve.ParsePublicKey(k.Point)
		if err != nil || !stored.Equal(derived) {
			return errors.New("the key's public point does not belong to its private scalar")
		}
	}
	_, k.Point, err = curve.MarshalPublicKey(derived)
	return err
}

// keyring finds each row's key, and reads each file once while it is in use.
type keyring struct {
	dev      *device.Device
	check    func(*key) error // says why the command cannot use a key
	flagPath string           // --key, or ""
	flagKey  *key

	mu      sync.Mutex
	loaders map[string]func() (*key, error) // by path; each reads its file once
}

const (
	// maxKeptKeys bounds the memory for keys. When there are that many, all are forgotten.
	maxKeptKeys = 1 << 14
	// maxKeyPath is longer than a path is in practice. A longer cell is taken for a key.
	maxKeyPath = 1024
	// pemStart shows that a key stands where its path should. The error from opening such a
	// path would repeat it, secrets and all.
	pemStart = "-----BEGIN"
)

func newKeyring(dev *device.Device, flagPath string, check func(*key) error) (*keyring, error) {
	ring := &keyring{dev: dev, check: check, flagPath: flagPath, loaders: map[string]func() (*key, error){}}
	if flagPath == "" {
		return ring, nil
	}
	if strings.Contains(flagPath, pemStart) {
		return nil, errors.New("--key takes the path of a key file, not the key itself")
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
	case len(path) > maxKeyPath || strings.Contains(path, pemStart):
		return nil, errors.New("the column key takes the path of a key file, not the key itself")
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
	if ring.flagKey != nil {
		if !isSameFile(path, ring.flagPath) {
			return nil, errors.New("the row names another key than --key")
		}
		return ring.flagKey, nil
	}
	if err := refuseIrregular(path); err != nil {
		return nil, err
	}
	return ring.load(path)
}

func isSameFile(pathA, pathB string) bool {
	a, errA := os.Stat(pathA)
	b, errB := os.Stat(pathB)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func (ring *keyring) load(path string) (*key, error) {
	file, err := keyfile.Read(path)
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
