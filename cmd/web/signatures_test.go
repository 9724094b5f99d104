//go:build browser && !js

package main

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const markup = `<img src=x>.txt`

// release moves to a new folder, and fills its folder dist. It returns the files' paths.
func release(t *testing.T) (paths []string) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("dist/a", 0o755))
	for path, content := range map[string][]byte{
		"dist/a/résumé 1.txt": []byte("in a folder"),
		"dist/a.bin":          bytes.Repeat([]byte("0123456"), 700_000), // more than the worker reads at once
		"dist/" + markup:      []byte("markup"),
	} {
		paths = append(paths, write(t, path, string(content)))
	}
	return paths
}

func write(t *testing.T, path, content string) string {
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func demo(t *testing.T, args ...string) string {
	return run(t, built("demo"), append(args, "--device", "cpu")...)
}

// newKey has OpenSSL write key.pem and key.pub.
func newKey(t *testing.T, algorithm string) {
	run(t, "openssl", append([]string{"genpkey", "-out", "key.pem", "-algorithm"}, strings.Fields(algorithm)...)...)
	run(t, "openssl", "pkey", "-in", "key.pem", "-pubout", "-out", "key.pub")
}

const p256 = "EC -pkeyopt ec_paramgen_curve:P-256"

type row struct {
	File string `json:"file"`
	Sig  string `json:"sig"`
}

func TestSignaturesGoBothWaysWithDemoAndOpenSSL(t *testing.T) {
	p := visit(t, newHost(t, "").url)
	p.click("summary")
	for name, c := range map[string]struct {
		algorithm, flags, pkeyutl string
		ticks                     []string
		place                     string
	}{
		"P-256 in shaders": {p256, "", "-digest sha256", []string{"#force"}, "google swiftshader"},
		"RSA-PSS": {"RSA", "--pss", "-digest sha256 -pkeyopt rsa_padding_mode:pss -pkeyopt rsa_pss_saltlen:digest",
			[]string{"[name=PSS]"}, "the CPU"},
		"Ed25519": {"ED25519", "", "", nil, "the CPU"},
	} {
		t.Run(name, func(t *testing.T) {
			p, paths := p.in(t), release(t)
			newKey(t, c.algorithm)
			for _, tick := range c.ticks {
				p.click(tick)
				defer p.click(tick)
			}
			openssl := func(args ...string) string {
				return run(t, "openssl", append(strings.Fields("pkeyutl -rawin -inkey key.pem "+c.pkeyutl), args...)...)
			}

			p.drop("#key", "key.pem")
			p.drop("#files", "dist")
			p.expect("#sign", "^good: Signed 3 files on "+c.place)
			ours := p.save("#save-manifest", "MANIFEST")
			assert.Equal(t, 3, strings.Count(demo(t, append(strings.Fields("verify --key key.pub "+c.flags), ours)...), `"valid":true`))
			for line := range strings.Lines(read(t, ours)) {
				var r row
				require.NoError(t, json.Unmarshal([]byte(line), &r))
				sig, err := hex.DecodeString(r.Sig)
				require.NoError(t, err)
				openssl("-verify", "-in", r.File, "-sigfile", write(t, "sig", string(sig)))
			}

			theirs := bytes.NewBufferString(demo(t, strings.Fields("sign --key key.pem --files dist "+c.flags)...))
			for _, path := range paths {
				require.NoError(t, json.NewEncoder(theirs).Encode(row{path, hex.EncodeToString([]byte(openssl("-sign", "-in", path)))}))
			}
			require.NoError(t, json.NewEncoder(theirs).Encode(row{"dist/a.bin", hex.EncodeToString([]byte(openssl("-sign", "-in", "key.pub")))}))
			p.drop("#key", "key.pub")
			p.drop("#manifest", write(t, "MANIFEST", theirs.String()))
			p.expect("#verify", "^bad: Not valid: 1 of 7 signatures") // the last, which is another file's
			assert.Regexp(t, `^dist/a\.bin: `, p.text("#remarks"))
		})
	}
}

func TestAManifestIsTheCommandLinesToTheByte(t *testing.T) {
	release(t)
	newKey(t, p256)
	write(t, "dist/empty", "")
	p := visit(t, newHost(t, "").url)
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#key input"), []string{filepath.Join(os.Getenv("PWD"), "key.pem")}))
	p.drop("#files", "dist")
	p.click("summary")
	p.set("[name=Hash]", "SHA-384")
	p.click("[name=Deterministic]")
	p.click("[name=Base64]")
	p.expect("#sign", "^good: Signed 4 files")
	assert.Equal(t, demo(t, strings.Fields("sign --key key.pem --files dist --hash SHA-384 --deterministic --base64")...),
		read(t, p.save("#save-manifest", "MANIFEST")))
}

func TestVerificationNamesWhatIsWrongAsText(t *testing.T) {
	release(t)
	newKey(t, p256)
	manifest := demo(t, "sign", "--key", "key.pem", "--files", "dist")
	p := visit(t, newHost(t, "").url)
	p.expect("#verify", "^bad: To verify, choose a key, some files, and a manifest")
	p.drop("#key", "key.pub")
	p.drop("#manifest", write(t, "MANIFEST", manifest))
	p.drop("#files", "dist")
	assert.Contains(t, p.text("#files p"), markup)
	p.expect("#verify", "^good: Valid: 3 signatures")

	write(t, "dist/added", "")
	p.drop("#files", "dist")
	assert.Empty(t, p.text("#signatures .status"), "a verdict must not outlast its files")
	p.expect("#verify", "^doubt: Valid: 3 signatures.* leaves out 1 file")
	assert.Equal(t, "dist/added: not in the manifest", p.text("#remarks"))

	write(t, "dist/"+markup, "changed")
	require.NoError(t, os.Remove("dist/a.bin"))
	p.drop("#files", "dist")
	p.expect("#verify", "^bad: Not valid: 2 of 3 signatures")
	assert.Contains(t, p.text("#remarks"), markup)
	assert.Contains(t, p.text("#remarks"), "dist/a.bin")
	assert.Contains(t, p.text("#remarks"), "dist/added: not in the manifest")
	assert.Zero(t, p.count("img"))

	p.drop("#files", "dist/added")
	p.expect("#verify", "^bad: Not valid: 3 of 3 signatures. The manifest names none of these files")

	for i, c := range [][2]string{{"", "^bad: .*no rows"}, {"{\"file\":\n", "^bad: "}, {`{"text":"dist"}`, "^bad: "}} {
		p.drop("#manifest", write(t, fmt.Sprint("MANIFEST", i), c[0]))
		p.expect("#verify", c[1])
	}
}

func TestKeysThatCannotSignSayWhy(t *testing.T) {
	release(t)
	newKey(t, p256)
	run(t, "openssl", "pkey", "-in", "key.pem", "-aes256", "-passout", "pass:sésame", "-out", "locked.pem")
	p := visit(t, newHost(t, "").url)
	p.drop("#files", "dist/a")
	for _, c := range [][3]string{
		{"dist/" + markup, "", "^bad: the key file: "},
		{"key.pub", "", "^bad: .*public"},
		{"locked.pem", "", "^bad: .*type its passphrase"},
		{"locked.pem", "wrong", "^bad: .*passphrase"},
		{"locked.pem", "sésame", "^good: Signed 1 file"},
	} {
		p.drop("#key", c[0])
		p.set("#passphrase", c[1])
		p.expect("#sign", c[2])
		assert.Equal(t, strings.HasPrefix(c[2], "^good"), p.shows("#save-manifest"))
		assert.Empty(t, value[string](p, `document.querySelector("#passphrase").value`))
	}
}

func TestAKeyFromThePageIsOpenSSLsToo(t *testing.T) {
	release(t)
	p := visit(t, newHost(t, "").url)
	p.expect("#keygen", "^good: Made a P-256 key")
	p.expect("#keygen", "^doubt: The key that you made is not saved")
	private, public := p.save("#save-private", "key.pem"), p.save("#save-public", "key.pub")
	assert.Equal(t, run(t, "openssl", "pkey", "-in", private, "-check", "-pubout"), "Key is valid\n"+read(t, public))
	p.drop("#files", "dist")
	p.expect("#sign", "^good: Signed 3 files")
	assert.Equal(t, 3, strings.Count(demo(t, "verify", "--key", public, p.save("#save-manifest", "MANIFEST")), `"valid":true`))
}

func TestAManifestCannotBringItsOwnKey(t *testing.T) {
	const p224, pointSize = "EC -pkeyopt ec_paramgen_curve:P-224", 57 // the curve of a row that names none
	release(t)
	newKey(t, p224)
	require.NoError(t, os.Rename("key.pub", "dist/other.pub"))
	der := run(t, "openssl", "pkey", "-in", "key.pem", "-pubout", "-outform", "DER")
	point := hex.EncodeToString([]byte(der[len(der)-pointSize:]))
	manifest := demo(t, "sign", "--key", "key.pem", "--files", "dist")
	newKey(t, p224)

	p := visit(t, newHost(t, "").url)
	p.drop("#key", "key.pub")
	p.drop("#files", "dist")
	for name, key := range map[string]string{"pub": point, "key": "dist/other.pub"} {
		path := write(t, name+".jsonl", strings.ReplaceAll(manifest, "{", fmt.Sprintf("{%q:%q,", name, key)))
		require.Equal(t, 4, strings.Count(demo(t, "verify", path), `"valid":true`), "the control")
		p.drop("#manifest", path)
		p.expect("#verify", "^bad: Not valid: 4 of 4")
	}
}
