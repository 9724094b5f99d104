package command

import (
	"crypto"
	"fmt"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// need adds columns of which a header must have at least one.
func (c *Command) need(choices ...string) {
	c.Columns.Known = append(c.Columns.Known, choices...)
	c.Columns.Needed = append(c.Columns.Needed, choices)
}

// allow adds a column that a header may lack.
func (c *Command) allow(column string) {
	c.Columns.Known = append(c.Columns.Known, column)
}

// needUnlessFlag adds a column that a header may lack only if its flag is given.
func (c *Command) needUnlessFlag(column, flag string) {
	if flag == "" {
		c.need(column)
	} else {
		c.allow(column)
	}
}

// value returns a cell without the space around it, or "" if the row lacks the column.
func value(row *rows.Row, column string) string {
	text, _ := row.Get(column)
	return strings.TrimSpace(text)
}

// columnOr parses a cell, or returns fromFlag if the row leaves it blank.
func columnOr[T any](row *rows.Row, column string, parse func(string) (T, error), fromFlag T) (T, error) {
	text := value(row, column)
	if text == "" {
		return fromFlag, nil
	}
	return parse(text)
}

// decodeHex decodes a cell or a flag. An error gives its name, and never its text.
func decodeHex(name, text string) ([]byte, error) { return appendHex([]byte{}, name, text) }

func appendHex(dst []byte, name, text string) ([]byte, error) {
	data, err := rows.Hex(dst, text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return data, nil
}

// hexColumn decodes a cell that the row must fill.
func hexColumn(row *rows.Row, column string) ([]byte, error) {
	return hexColumnOr(row, column, nil)
}

// hexColumnOr decodes a cell that the row must fill unless fromFlag has a value.
func hexColumnOr(row *rows.Row, column string, fromFlag []byte) ([]byte, error) {
	text := value(row, column)
	switch {
	case text != "":
		return decodeHex(column, text)
	case len(fromFlag) > 0:
		return fromFlag, nil
	}
	return nil, fmt.Errorf("the row has no %s", column)
}

var plainHashName = strings.NewReplacer("sha2-", "sha", "-", "", "_", "", " ", "")

// parseHash takes the usual spellings, such as SHA-256, sha256 and SHA2-256. No name means SHA-256.
func parseHash(name string) (crypto.Hash, error) {
	switch plainHashName.Replace(strings.ToLower(name)) {
	case "sha1":
		return crypto.SHA1, nil
	case "sha224":
		return crypto.SHA224, nil
	case "sha256", "":
		return crypto.SHA256, nil
	case "sha384":
		return crypto.SHA384, nil
	case "sha512":
		return crypto.SHA512, nil
	}
	return 0, fmt.Errorf("unknown hash %.40q; the hashes are SHA-1, SHA-224, SHA-256, SHA-384 and SHA-512", name)
}

// keyedRows reads the columns key and hash, which all commands with a key file have.
type keyedRows struct {
	ring     *keyring
	flagHash crypto.Hash
}

// newKeyedRows takes a function that says why the command cannot use a key.
func newKeyedRows(dev *device.Device, f Flags, check func(*key) error) (*keyedRows, error) {
	flagHash, err := parseHash(f.Hash)
	if err != nil {
		return nil, err
	}
	ring, err := newKeyring(dev, f.Key, check)
	if err != nil {
		return nil, err
	}
	return &keyedRows{ring: ring, flagHash: flagHash}, nil
}

func (k *keyedRows) addColumns(c *Command) {
	c.needUnlessFlag("key", k.ring.flagPath)
	c.allow("hash")
}

func (k *keyedRows) parse(row *rows.Row, it *item) (err error) {
	it.key, err = k.ring.find(value(row, "key"))
	if err != nil {
		return err
	}
	it.scheme, it.curve = it.key.scheme(), it.key.Curve
	it.hash, err = columnOr(row, "hash", parseHash, k.flagHash)
	return err
}
