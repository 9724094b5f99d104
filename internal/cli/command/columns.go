package command

import (
	"cmp"
	"crypto"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// Flags are a command's settings. The strings supply the column of their name.
type Flags struct {
	Key, Hash, Mod, Exp, Curve           string
	PSS, P1363, Deterministic, LowS, Raw bool
}

// group is what items must share to go in one call.
type group struct {
	hash    crypto.Hash
	curve   *curve.Curve
	isRSA   bool
	only    *key // for calls that take one key
	varTime bool
}

// columns lists what a command knows, given what it needs. A flag meets a need.
func (f Flags) columns(optional []string, needs ...[]string) rows.Columns {
	c := rows.Columns{Known: slices.Concat(slices.Concat(needs...), optional)}
	for _, need := range needs {
		if map[string]string{"key": f.Key, "mod": f.Mod, "exp": f.Exp}[need[0]] == "" {
			c.Needed = append(c.Needed, need)
		}
	}
	return c
}

// value returns a column without the space around it, or "" if the row lacks it.
func value(row *rows.Row, name string) string {
	v, _ := row.Get(name)
	return strings.TrimSpace(v)
}

func decodeHex(name, text string) ([]byte, error) {
	data, err := rows.Hex(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return data, nil
}

// hexColumn returns a column that the row must have.
func hexColumn(row *rows.Row, name string) ([]byte, error) {
	if value(row, name) == "" {
		return nil, fmt.Errorf("the row has no %s", name)
	}
	return decodeHex(name, value(row, name))
}

var plainHashName = strings.NewReplacer("sha2-", "sha", "-", "", "_", "", " ", "")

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

// withDefault returns a function that parses a column, or gives what the flag parses to.
func withDefault[T any](column, flag string, parse func(string) (T, error)) (func(*rows.Row) (T, error), error) {
	usual, err := parse(flag)
	return func(row *rows.Row) (T, error) {
		if text := value(row, column); text != "" {
			return parse(text)
		}
		return usual, nil
	}, err
}

func (f Flags) curves() (func(*rows.Row) (*curve.Curve, error), error) {
	return withDefault("curve", cmp.Or(f.Curve, "P-224"), curve.ByName)
}

var messageColumns = []string{"text", "msg", "digest", "file"}

// message returns the name and value of the one column, of those given, that the row fills.
// An empty text or msg counts only if nothing else does.
func message(row *rows.Row, names []string) (name, text string, err error) {
	for _, candidate := range names {
		v, present := row.Get(candidate)
		switch {
		case v != "" && text != "":
			return "", "", fmt.Errorf("the row has both %s and %s; give one", name, candidate)
		case v != "" || present && name == "" && (candidate == "text" || candidate == "msg"):
			name, text = candidate, v
		}
	}
	if name == "" {
		return "", "", fmt.Errorf("the row has no %s", strings.Join(names, " or "))
	}
	return name, text, nil
}

// digest returns the digest of the row's message.
func digest(row *rows.Row, h crypto.Hash) ([]byte, error) {
	name, text, err := message(row, messageColumns)
	if err != nil {
		return nil, err
	}
	hasher := h.New()
	switch name {
	case "digest":
		return decodeHex(name, text)
	case "text":
		_, err = io.WriteString(hasher, text)
	case "msg":
		var data []byte
		data, err = decodeHex(name, text)
		hasher.Write(data)
	case "file":
		err = hashFile(hasher, text)
	}
	return hasher.Sum(nil), err
}

func hashFile(hasher io.Writer, path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New(path + " is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(hasher, file)
	return errors.Join(err, file.Close())
}

// gatherBytes makes a batch of one value from each item. A value that all share is marked so,
// since that opens faster paths.
func gatherBytes(items []*item, of func(*item) []byte) *device.Batch {
	first := of(items[0])
	if !slices.ContainsFunc(items, func(it *item) bool { return subtle.ConstantTimeCompare(of(it), first) == 0 }) {
		return device.Repeat(first, len(items))
	}
	b := new(device.Batch)
	for _, it := range items {
		b.Append(of(it))
	}
	return b
}

func operand(items []*item, k int) *device.Batch {
	return gatherBytes(items, func(it *item) []byte { return it.operands[k] })
}

// gatherKeys lists one key for each item, or one for all.
func gatherKeys[K comparable](items []*item, of func(*key) K) []K {
	keys := make([]K, len(items))
	for i, it := range items {
		keys[i] = of(it.key)
	}
	if !slices.ContainsFunc(keys, func(k K) bool { return k != keys[0] }) {
		return keys[:1]
	}
	return keys
}
