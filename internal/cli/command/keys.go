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
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/rsa"
)

// key is a key file, bound to the device if it is private.
type key struct {
	*keyfile.Key
	rsaKey   *rsa.Key
	dsaKey   *dsa.Key
	curveKey *curve.Key
}

// keyring finds each row's key, and reads each file once while it is in use.
type keyring struct {
	dev     *device.Device
	flag    string
	flagged *key
	// suits says why the command cannot use a key.
	suits func(*key) error

	mu    sync.Mutex
	files map[string]func() (*key, error)
}

const keptKeys = 1 << 14

func newKeyring(dev *device.Device, flag string, suits func(*key) error) (*keyring, error) {
	ring := &keyring{dev: dev, flag: flag, suits: suits, files: map[string]func() (*key, error){}}
	var err error
	if flag != "" {
		ring.flagged, err = ring.load(flag)
	}
	return ring, err
}

func (ring *keyring) of(row *rows.Row) (*key, error) {
	path := value(row, "key")
	switch {
	case path == "" && ring.flagged == nil:
		return nil, errors.New("the row has no key, and there is no --key")
	case path == "" || path == ring.flag:
		return ring.flagged, nil
	}
	ring.mu.Lock()
	get := ring.files[path]
	if get == nil {
		if len(ring.files) >= keptKeys {
			clear(ring.files)
		}
		get = sync.OnceValues(func() (*key, error) { return ring.named(path) })
		ring.files[path] = get
	}
	ring.mu.Unlock()
	return get()
}

// named loads a key that a row names. With --key, rows cannot choose another.
func (ring *keyring) named(path string) (*key, error) {
	if strings.Contains(path, "-----BEGIN") || len(path) > 1024 { // an error would repeat it
		return nil, errors.New("the column key takes the path of a key file, not the key itself")
	}
	info, err := os.Stat(path)
	if ring.flagged != nil {
		if flagged, _ := os.Stat(ring.flag); err == nil && os.SameFile(info, flagged) {
			return ring.flagged, nil
		}
		return nil, errors.New("the row names another key than --key")
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file")
	}
	return ring.load(path)
}

func (ring *keyring) load(path string) (*key, error) {
	file, err := keyfile.Read(path)
	if err != nil {
		return nil, err
	}
	k := &key{Key: file}
	if err = ring.suits(k); err == nil {
		err = k.bind(ring.dev)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return k, nil
}

func (k *key) bind(dev *device.Device) (err error) {
	switch {
	case !k.Private && k.Curve != nil:
		_, err = k.Curve.ParsePublicKey(k.Point)
	case !k.Private:
	case k.RSA != nil:
		k.rsaKey, err = rsa.NewKey(dev, k.RSA)
	case k.DSA != nil:
		k.dsaKey, err = dsa.NewKey(dev, k.DSA)
	default:
		if k.curveKey, err = k.Curve.NewKey(dev, k.Scalar); err != nil {
			return err
		}
		stored, bad := k.Curve.ParsePublicKey(k.Point)
		if k.Point != nil && (bad != nil || !stored.Equal(k.curveKey.Public())) {
			return errors.New("the key's public point does not belong to its private scalar")
		}
		_, k.Point, err = curve.MarshalPublicKey(k.curveKey.Public())
	}
	return err
}
