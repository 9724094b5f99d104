package command

import (
	"cmp"
	"crypto"
	"errors"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// keyedRows reads the columns key and hash, which all commands with a key file have.
type keyedRows struct {
	ring     *keyring
	flagHash hashName
	mgf1     crypto.Hash // 0 unless the flag is given
}

// newKeyedRows takes a function that says why the command cannot use a key.
func newKeyedRows(dev *device.Device, f Flags, check func(*key) error) (*keyedRows, error) {
	flagHash, errHash := parseHash(f.Hash)
	mgf1, errMGF1 := parseHash(f.MGF1Hash)
	if mgf1 == keccak256 {
		errMGF1 = errKeccak
	}
	if err := cmp.Or(errHash, errMGF1); err != nil {
		return nil, err
	}
	ring, err := newKeyring(dev, f, check)
	if err != nil {
		return nil, err
	}
	k := &keyedRows{ring: ring, flagHash: flagHash, mgf1: crypto.Hash(mgf1)}
	if ring.flagKey != nil { // the flags alone may be at odds with it
		err = k.settleHash(&item{key: ring.flagKey, shape: shape{scheme: f.schemeFor(ring.flagKey.scheme())}}, flagHash)
	}
	return k, err
}

var errKeccak = errors.New("keccak256 is for ECDSA alone")

func (k *keyedRows) addColumns(c *Command) {
	c.needUnlessFlag("key", k.ring.flagPath)
	c.allow("hash")
}

// parseKey sets an item's key, and what follows from that.
func (k *keyedRows) parseKey(row *rows.Row, it *item) (err error) {
	it.key, err = k.ring.find(value(row, "key"))
	if err == nil {
		it.scheme, it.curve = it.key.scheme(), it.key.curve()
	}
	return err
}

// parseHash sets the hash of an item that has its scheme.
func (k *keyedRows) parseHash(row *rows.Row, it *item) error {
	named, err := columnOr(row, "hash", parseHash, k.flagHash)
	if err != nil {
		return err
	}
	return k.settleHash(it, named)
}

// settleHash takes the hash that is named, or else the key's own, or else the default.
func (k *keyedRows) settleHash(it *item, named hashName) error {
	var own hashName
	if it.key != nil && it.key.PSS != nil {
		own = hashName(it.key.PSS.Hash)
	}
	switch {
	case named != 0 && it.scheme.signsWholeMessages():
		return fmt.Errorf("%v signs the message itself, and takes no hash", it.scheme)
	case named == keccak256 && it.scheme != schemeECDSA:
		return errKeccak
	case own != 0 && named != 0 && named != own:
		return fmt.Errorf("the key is restricted to %v, so it cannot take %v", own, named)
	case own != 0 && k.mgf1 != 0 && k.mgf1 != it.key.PSS.MGF1Hash:
		return fmt.Errorf("the key is restricted to MGF1 with %v, so it cannot take %v", it.key.PSS.MGF1Hash, k.mgf1)
	}
	it.hash = cmp.Or(named, own, defaultHash)
	return nil
}
