package testenv

import (
	"cmp"
	"crypto"
	"encoding/hex"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Vectors returns the text of a public vector file, with LF line ends.
func Vectors(t testing.TB, name string) string {
	t.Helper()
	dir := cmp.Or(os.Getenv("PKGPU_VECTORS"), Path(t, "..", "shared", "vectors"))
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("the public vectors are not in %s; set PKGPU_VECTORS", dir)
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// Case holds the latest value of every name in a vector file, at the end of one case.
type Case map[string]string

// Int returns a hex value as a number.
func (c Case) Int(name string) *big.Int {
	x, ok := new(big.Int).SetString(strings.TrimPrefix(c[name], "0x"), 16)
	if !ok {
		panic("the vector has no number " + name)
	}
	return x
}

// Bytes returns a hex value as it is written.
func (c Case) Bytes(name string) []byte {
	data, err := hex.DecodeString("0"[:len(c[name])%2] + c[name])
	if err != nil {
		panic("the vector's " + name + " is not hex")
	}
	return data
}

// Padded returns a hex value with at least size bytes.
func (c Case) Padded(name string, size int) []byte {
	x := c.Int(name)
	return x.FillBytes(make([]byte, max(size, (x.BitLen()+7)/8)))
}

// Passes reports whether the case's Result is a pass.
func (c Case) Passes() bool { return strings.HasPrefix(c["Result"], "P") }

var hashName = regexp.MustCompile(`SHA-?(\d+)`)

// Hash returns the hash that a value names, and its digest of message.
func (c Case) Hash(name string, message []byte) (crypto.Hash, []byte) {
	h := map[string]crypto.Hash{"1": crypto.SHA1, "224": crypto.SHA224, "256": crypto.SHA256, "384": crypto.SHA384, "512": crypto.SHA512}[hashName.FindStringSubmatch(c[name])[1]]
	hasher := h.New()
	hasher.Write(message)
	return h, hasher.Sum(nil)
}

// Cases reads a file of "name = value" lines, as NIST and OpenSSL write them, in which the name
// `last` ends each case. The latest heading in brackets is "section". A PEM block is stored
// under the value before it. It fails unless there are as many cases as expected.
func Cases(t testing.TB, file, last string, expected int) (cases []Case) {
	t.Helper()
	current, pemName, inPEM := Case{}, "", false
	for line := range strings.Lines(Vectors(t, file)) {
		line = strings.TrimSpace(line)
		name, value, isPair := strings.Cut(line, "=")
		switch name, value = strings.TrimSpace(name), strings.TrimSpace(value); {
		case inPEM || strings.HasPrefix(line, "-----BEGIN"):
			current[pemName] += line + "\n"
			inPEM = !strings.HasPrefix(line, "-----END")
		case strings.HasPrefix(line, "[B.4") || strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "["):
			current["section"] = strings.Trim(line, "[]")
		case isPair && value != "":
			if current[name], pemName = value, value; name == last {
				cases = append(cases, maps.Clone(current))
			}
		}
	}
	require.Len(t, cases, expected, file)
	return cases
}

// LabsCases reads RSA Laboratories' format, where "# Label:" heads lines of hex bytes. The
// private "Exponent" comes after the public one, and so replaces it.
func LabsCases(t testing.TB, file, last string, expected int) (cases []Case) {
	t.Helper()
	current := Case{}
	for _, m := range regexp.MustCompile(`(?m)^# ([^:\n]+): *\n((?:(?:[0-9a-f]{2} *)+\n)+)`).FindAllStringSubmatch(Vectors(t, file), -1) {
		if current[m[1]] = strings.Join(strings.Fields(m[2]), ""); m[1] == last {
			cases = append(cases, maps.Clone(current))
		}
	}
	require.Len(t, cases, expected, file)
	return cases
}
