package keyfile_test

import (
	"encoding/pem"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func read(t testing.TB, name string) string {
	data, err := os.ReadFile(testenv.Path(t, "testvectors", "keys", name+".pem"))
	require.NoError(t, err)
	return string(data)
}

func TestPEMAsPeopleSaveIt(t *testing.T) {
	clean := read(t, "p256")
	want, err := keyfile.Parse([]byte(clean))
	require.NoError(t, err)
	_, der, err := want.Marshal()
	require.NoError(t, err)
	public := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), "\ufeff" + clean, utf16, strings.TrimSpace(clean),
		"Bag Attributes\n" + clean + "the end", strings.ReplaceAll(clean, "\n", " \n    "), public + clean, clean + clean,
		"-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n" + clean} {
		got, err := keyfile.Parse([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for cause, text := range map[string]string{
		"2 private keys": clean + read(t, "p224"), "encrypted": strings.ReplaceAll(clean, "PRIVATE", "ENCRYPTED PRIVATE"),
		"cut short": public + clean[:100], "no key": "hello", "OpenSSH": strings.ReplaceAll(clean, "PRIVATE", "OPENSSH PRIVATE"),
	} {
		_, err := keyfile.Parse([]byte(text))
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"p224", "secp256k1", "rsa-1024", "dsa-1024"} {
		block, _ := pem.Decode([]byte(read(f, name)))
		f.Add(block.Bytes)
		f.Add([]byte(read(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if key, err := keyfile.Parse(data); err == nil {
			require.True(t, (key.RSA != nil) != (key.DSA != nil) != (key.Curve != nil), "a key has one type")
		}
	})
}
