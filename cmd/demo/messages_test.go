package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPassphrases(t *testing.T) {
	key := file(t, openssl(t, nil, "pkey", "-aes128", "-passout", "pass:open sesame ", "-in", keyPath(t, "rsa-1024")))
	sign := func(key string, flags ...string) result {
		return demo(t, "x", append([]string{"sign", "--lines", "--key", key}, flags...)...)
	}
	want := sign(keyPath(t, "rsa-1024"))
	assert.Contains(t, sign(key).stderr, "the key is encrypted; give --passphrase-file, or set PKGPU_PASSPHRASE")
	t.Setenv("PKGPU_PASSPHRASE", "open sesame ")
	assert.Equal(t, want, sign(key))
	t.Setenv("PKGPU_PASSPHRASE", "open sesame")
	assert.Equal(t, result{exitCannotRun, "", "demo: " + key + ": the passphrase is wrong\n"}, sign(key))
	for _, saved := range []string{"open sesame ", "open sesame \nmore", "\ufeffopen sesame \r\n", "\xff\xfe" + strings.Join(strings.Split("open sesame \r\n", ""), "\x00") + "\x00"} {
		assert.Equal(t, want, sign(key, "--passphrase-file", file(t, []byte(saved))))
	}
	both := file(t, []byte("open sesame \nx"))
	assert.Contains(t, sign(key, "--passphrase-file", both, both).stderr, "is also the input of rows")
}

func TestASignatureOfAnotherEncodingGetsAHintThatWorks(t *testing.T) {
	encodings := []string{"", "--p1363", "--recoverable"}
	for _, made := range encodings {
		key := []string{"--key", keyPath(t, "p256")}
		sig := demo(t, "x", append(strings.Fields("sign --lines "+made), key...)...).one(t, "sig")
		for _, first := range encodings {
			flag := first
			for range 2 { // a hint may only say which flag to leave out
				r := demo(t, fmt.Sprintf("text,sig\nx,%[1]x\nx,%[1]x", sig), append(strings.Fields("verify "+flag), key...)...)
				if flag == made {
					break
				}
				assert.Equal(t, notValid+notValid, r.stdout)
				assert.Equal(t, 1, strings.Count(r.stderr, "; try "), "made with %q and read with %q", made, flag)
				_, advice, _ := strings.Cut(r.stderr, "; try ")
				flag = strings.TrimPrefix(strings.Fields(advice)[0], "without")
			}
			assert.Equal(t, made, flag, "from %q", first)
		}
	}
	assert.Contains(t, demo(t, "text,sig\nx,00", "verify", "--key", keyPath(t, "rsa-1024")).stderr, "sig has 1 bytes, and this key's signatures have 128")
}

func TestAPointOfAnotherEncodingGetsAHint(t *testing.T) {
	pair := demo(t, "", "keygen", "--curve=p256")
	point := pair.one(t, "pub")
	for hint, args := range map[string][]any{"put 04 before it": {"p256", point[1:]}, "name the curve if it is P-256 or secp256k1": {"", point}} {
		assert.Contains(t, demo(t, fmt.Sprintf("d,curve,peer\n1,%s,%x", args...), "ecdh").stdout, hint)
		assert.Contains(t, demo(t, fmt.Sprintf("text,sig,curve,pub\nx,00,%s,%x", args...), "verify").stdout, hint)
	}
}

func TestARefusalNamesOneCause(t *testing.T) {
	out := filepath.Join(t.TempDir(), "key")
	for want, args := range map[string][]string{
		"--pss is for RSA keys, and this one is P-224":                               {"sign", "--pss", "--key", keyPath(t, "p224")},
		"a PSS signature has a random salt, so --pss cannot be --deterministic":      {"sign", "--pss", "--deterministic", "--key", keyPath(t, "rsa-1024")},
		"--schnorr is for secp256k1 keys, and this one is P-256":                     {"sign", "--schnorr", "--key", keyPath(t, "p256")},
		"keccak256 is for ECDSA alone":                                               {"sign", "--hash=keccak256", "--key", keyPath(t, "rsa-1024")},
		"--key is empty":                                                             {"verify", "--key", ""},
		"the path of the input is empty":                                             {"verify", "--key", keyPath(t, "p256"), ""},
		"--count cannot be negative":                                                 {"keygen", "--count=-1"},
		"--out writes one key on a curve; without it, --count key pairs are printed": {"keygen", "--count=2", "--out", out},
	} {
		r := demo(t, "", args...)
		assert.Equal(t, exitCannotRun, r.status)
		assert.True(t, strings.HasSuffix(r.stderr, ": "+want+"\n"), r.stderr)
	}
	assert.Regexp(t, `^demo \(pkgpu\) \S+, go1\.`, demo(t, "", "--version").stdout)
}
