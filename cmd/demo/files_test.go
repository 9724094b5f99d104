package main

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// release makes a folder of files, each with its name as its content, and works beside it.
func release(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(name), 0o600))
	}
}

// newKey makes the files k and k.pub.
func newKey(t *testing.T, flags ...string) {
	require.Zero(t, demo(t, "", append([]string{"keygen", "--out", "k", "--pub", "k.pub"}, flags...)...).status)
}

func column(t *testing.T, r result, name string) (values []any) {
	for _, row := range r.rows(t) {
		values = append(values, row[name])
	}
	return values
}

func TestAFolderIsSignedAndChecked(t *testing.T) {
	for _, flags := range []string{"--curve=ed25519", "--curve=p256", "--rsa=1024 --pss", "--curve=secp256k1 --schnorr", "--curve=p384 --base64"} {
		t.Run(flags, func(t *testing.T) {
			release(t, "dist/b", "dist/a/x", "dist/c", "notes")
			require.NoError(t, os.WriteFile("dist/empty", nil, 0o600))
			options := strings.Fields(flags)
			newKey(t, options[0])
			signed := demo(t, "", append([]string{"sign", "--key", "k", "--files", "./dist/", "notes", "dist/b"}, options[1:]...)...)
			require.Zero(t, signed.status, signed)
			assert.Equal(t, []any{"dist/a/x", "dist/b", "dist/c", "dist/empty", "notes"}, column(t, signed, "file"))
			verify := append([]string{"verify", "--key", "k.pub"}, options[1:]...)
			assert.Equal(t, result{stdout: strings.Repeat(`{"valid":true}`+"\n", 5)}, demo(t, signed.stdout, verify...))

			require.NoError(t, os.WriteFile("dist/b", []byte("dist/B"), 0o600))
			require.NoError(t, os.Remove("dist/c"))
			checked := demo(t, signed.stdout, verify...)
			assert.Equal(t, exitSomeFailed, checked.status)
			assert.Equal(t, []any{true, false, nil, true, true}, column(t, checked, "valid"))
			assert.Equal(t, "demo: dist/b: changed, or signed with another key or other flags\ndemo: dist/c: missing\n"+
				"demo: 2 of 5 rows failed or are not valid\n", checked.stderr)
		})
	}
}

func TestAManifestsSignaturesAreOpenSSLs(t *testing.T) {
	release(t, "a")
	require.NoError(t, os.WriteFile("a", bytes.Repeat([]byte("x"), 3<<20), 0o600))
	openssl(t, nil, "genpkey", "-algorithm", "ed25519", "-out", "k")
	assert.Equal(t, openssl(t, nil, "pkeyutl", "-sign", "-rawin", "-inkey", "k", "-in", "a"), demo(t, "", "sign", "--key=k", "--files=a").one(t, "sig"))

	openssl(t, nil, "genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:1024", "-out", "k")
	signed := demo(t, "", "sign", "--key=k", "--files=a", "--hash=sha512-256")
	assert.Equal(t, openssl(t, nil, "dgst", "-sha512-256", "-sign", "k", "a"), signed.one(t, "sig"))
	assert.Zero(t, demo(t, signed.stdout, "verify", "--key=k").status, "the manifest names its hash")
}

func TestAnyFileNameSurvives(t *testing.T) {
	names := []string{"d/ a, b ", "d/-", "d/grüße 😀", "d/\ufffd", "d/{x}"}
	if runtime.GOOS == "linux" {
		names = append(names, "d/caf\xe9", "d/caf\xe8", "d/two\nlines", `d/back\slash`, "d/back/slash", `d/"q"`, "d/\x1b[2J")
	}
	release(t, names...)
	newKey(t, "--curve=ed25519")
	signed := demo(t, "", "sign", "--key=k", "--files=d")
	require.Zero(t, signed.status, signed)
	assert.Len(t, signed.rows(t), len(names))
	assert.Regexp(t, `^[ -~\n]*$`, signed.stdout)
	assert.Zero(t, demo(t, signed.stdout, "verify", "--key=k.pub").status)

	assert.ElementsMatch(t, signed.rows(t), demo(t, "", append([]string{"sign", "--key=k", "--files"}, names...)...).rows(t), "named one by one")

	require.NoError(t, os.RemoveAll("d"))
	checked := demo(t, signed.stdout, "verify", "--key=k.pub")
	assert.Equal(t, len(names)+1, strings.Count(checked.stderr, "\n"))
	assert.NotContains(t, checked.stderr, "\x1b")
	assert.Contains(t, demo(t, `{"file":"k","file_hex":"`+hex.EncodeToString([]byte("k.pub"))+`"}`, "sign", "--key=k").stdout, "different files")
}

func TestAManifestFromAnotherSystemVerifies(t *testing.T) {
	release(t, "dist/sub/é")
	newKey(t, "--curve=p256")
	manifest := demo(t, "", "sign", "--key=k", "--files", filepath.Join("dist", "sub")).stdout
	assert.Contains(t, manifest, `"dist/sub/`)
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.NewReplacer("/", `\\`, "\n", "\r\n").Replace(manifest))
	require.NoError(t, err)
	assert.Equal(t, result{stdout: `{"valid":true}` + "\n"}, demo(t, saved, "verify", "--key=k.pub"))
	assert.Zero(t, demo(t, strings.Replace(manifest, `\u00e9`, `e\u0301`, 1), "verify", "--key=k.pub").status, "as macOS may write it")
}

func TestLinksInAFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	release(t, "dist/a", "other/b")
	newKey(t, "--curve=p256")
	for link, target := range map[string]string{"dist/file": "../other/b", "dist/loop": ".", "dist/nothing": "gone", "named": "other"} {
		require.NoError(t, os.Symlink(target, link))
	}
	signed := demo(t, "", "sign", "--key=k", "--files", "dist", "named")
	assert.Equal(t, []any{"dist/a", "dist/file", "dist/nothing", "named/b"}, column(t, signed, "file"))
	assert.Equal(t, exitSomeFailed, signed.status)
	assert.Contains(t, signed.stderr, "dist/loop is not signed: it is a link to a folder")
	assert.Contains(t, signed.stderr, "dist/nothing: missing")
}

func TestAManifestDoesNotListItself(t *testing.T) {
	release(t, "dist/a")
	newKey(t, "--curve=p256")
	output, err := os.Create("dist/MANIFEST")
	require.NoError(t, err)
	var stderr bytes.Buffer
	assert.Zero(t, run(t.Context(), []string{"sign", "--device=cpu", "--key=k", "--files=dist"}, nil, output, &stderr))
	require.NoError(t, output.Close())
	assert.Equal(t, "demo: dist/MANIFEST is not signed: it is this manifest\n", stderr.String())
	assert.Equal(t, result{stdout: `{"valid":true}` + "\n"}, demo(t, "", "verify", "--key=k.pub", "dist/MANIFEST"))
}

func TestAPipedListOfPathsIsNotSignedAsText(t *testing.T) {
	release(t, "dist/a", "dist/b")
	newKey(t, "--curve=ed25519")
	const list = "dist\r\ndist/a\r\ndist/b\r\n"
	refusal := demo(t, list, "sign", "--key=k")
	require.Equal(t, exitCannotRun, refusal.status)
	advice := strings.Fields(strings.Split(refusal.stderr, "`")[1])
	assert.Equal(t, demo(t, "", "sign", "--key=k", "--files=dist"), demo(t, list, slices.Concat([]string{"sign", "--key=k"}, advice)...))
	assert.NotContains(t, demo(t, list, "verify", "--key=k").stderr, "--lines")
}

func TestNothingToSignOrToVerify(t *testing.T) {
	release(t)
	newKey(t, "--curve=p256")
	require.NoError(t, os.MkdirAll("empty/too", 0o700))
	assert.Equal(t, result{exitCannotRun, "", "demo: there are no files to sign\n"}, demo(t, "", "sign", "--key=k", "--files=empty"))
	assert.Equal(t, exitCannotRun, demo(t, "", "sign", "--key=k", "--files", "k", "missing").status)
	assert.Contains(t, demo(t, "", "sign", "--key=k", "empty").stderr, "`sign --files` signs a folder")
	for _, input := range []string{"", "file,sig\n"} {
		assert.Equal(t, result{stderr: "demo: the input has no rows, so nothing was verified\n"}, demo(t, input, "verify", "--key=k.pub"))
	}
}
