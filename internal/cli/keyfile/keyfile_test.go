package keyfile_test

import (
	"encoding/base64"
	"encoding/pem"
	"os"
	"strconv"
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
		strings.ReplaceAll(clean, "\n", `\n`), base64.StdEncoding.EncodeToString([]byte(clean)), strconv.Quote(strings.ReplaceAll(clean, "\n", "\r\n")), strings.Join(strings.Split(clean, "\n")[1:4], "\r\n"),
		"-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n" + clean} {
		got, err := keyfile.Parse([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for cause, text := range map[string]string{
		"2 private keys": clean + read(t, "p224"), "\"DH PARAMETERS\", and no key": strings.ReplaceAll(clean, "PRIVATE KEY", "DH PARAMETERS"),
		"keytool": "\xfe\xed\xfe\xed\x00\x00\x00\x02", "PuTTYgen": "PuTTY-User-Key-File-3: ssh-rsa", "no JWK": `{"private_key":"x"}`, "symmetric": `{"kty":"oct","k":"AA"}`, "has 2 keys": `{"keys":[{},{}]}`,
		"cut short": public + clean[:100], "no key": "hello", "OpenSSH": strings.ReplaceAll(clean, "PRIVATE", "OPENSSH PRIVATE"),
	} {
		_, err := keyfile.Parse([]byte(text))
		assert.ErrorContains(t, err, cause)
	}
}
