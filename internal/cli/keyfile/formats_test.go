package keyfile_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// Every type of key in every format, as OpenSSL and OpenSSH write them.

const passphrase = "grüne Äpfel"

func with(passphrase string) keyfile.Reader {
	return keyfile.Reader{Passphrase: func(string) ([]byte, error) { return []byte(passphrase), nil }}
}

// workshop is a folder in which tools make files.
type workshop struct {
	t   testing.TB
	dir string
}

// run runs a command line, in which PASS stands for the passphrase, and returns its output.
func (w workshop) run(line string) []byte {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.NewReplacer("PASS", passphrase, "EMPTY", "").Replace(args[i])
	}
	command := exec.CommandContext(w.t.Context(), testenv.Tool(w.t, args[0]), args[1:]...)
	var stderr bytes.Buffer
	command.Dir, command.Stderr = w.dir, &stderr
	output, err := command.Output()
	require.NoError(w.t, err, "%s: %s", line, &stderr)
	return output
}

func (w workshop) write(name string, data []byte) {
	require.NoError(w.t, os.WriteFile(filepath.Join(w.dir, name), data, 0o600))
}

func (w workshop) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	require.NoError(w.t, err)
	return data
}

// secret returns the number that makes a private key, or nil.
func secret(k *keyfile.Key) *big.Int {
	switch {
	case !k.Private:
		return nil
	case k.RSA != nil:
		return k.RSA.Primes[0]
	case k.DSA != nil:
		return k.DSA.X
	}
	return new(big.Int).SetBytes(k.Scalar)
}

// requireSame holds a file against a private key, and against the public key that OpenSSL gives for it.
func requireSame(t *testing.T, want *keyfile.Key, public, file []byte, private bool, name string) {
	got, err := with(passphrase).Parse(file)
	require.NoError(t, err, name)
	require.Equal(t, private, got.Private, name)
	require.Equal(t, want.Kind(), got.Kind(), name)
	if private {
		require.Zero(t, secret(want).Cmp(secret(got)), name)
	}
	if !private || got.Curve25519 == "" || got.Point != nil {
		der, err := got.MarshalPublic()
		require.NoError(t, err, name)
		require.Equal(t, public, der, name)
	}
}

func requireLocked(t *testing.T, file []byte, name string) {
	_, err := keyfile.Parse(file)
	require.ErrorIs(t, err, keyfile.ErrEncrypted, name)
	for _, wrong := range []string{"", "grune Apfel"} {
		_, err = with(wrong).Parse(file)
		require.EqualError(t, err, "the passphrase is wrong", name)
	}
}

// opensslForms gives, for the kinds of key that match, a command that prints the key in some form.
var opensslForms = []struct{ kinds, command string }{
	{"", "pkey -in k -aes256 -passout pass:PASS"},
	{"", "pkcs8 -topk8 -in k -v2 aes128 -v2prf hmacWithSHA512 -outform DER -passout pass:PASS"},
	{"", "pkcs8 -topk8 -in k -v2 des3 -v2prf hmacWithSHA1 -passout pass:PASS"},
	{"", "pkcs8 -topk8 -in k -scrypt -scrypt_N 256 -passout pass:PASS"},
	{"", "pkey -in k -outform DER"},
	{"", "pkey -in k -pubout"},
	{"^(RSA|DSA|P-.*|secp.*)$", "pkey -in k -traditional -aes128 -passout pass:PASS"},
	{"", "pkcs12 -export -inkey k -nocerts -passout pass:PASS"},
	{"", "pkcs12 -export -inkey k -nocerts -nomac -passout pass:PASS"},
	{"", "pkcs12 -export -inkey k -nocerts -keypbe NONE -passout pass:"},
	{"^[^X]", "pkcs12 -export -inkey k -in cert -passout pass:PASS"},
	{"^[^X]", "pkcs12 -export -inkey k -in cert -passout pass:"},
	{"^(RSA|P-.*|Ed.*)$", "pkcs12 -export -inkey k -in cert -keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1 -passout pass:PASS"},
	{"^[^X]", "req -new -key k -subj /CN=a"},
	{"^[^X]", "req -new -key k -subj /CN=a -newhdr"},
	{"^[^X]", "req -new -key k -subj /CN=a -outform DER"},
	{"^[^X]", "x509 -in cert -addtrust codeSigning -trustout"},
	{"^[^X]", "x509 -in cert -addtrust codeSigning -trustout -outform DER"},
	{"^(P-|secp)", "ec -in k -param_enc explicit"},
	{"^(P-|secp)", "ec -in k -param_enc explicit -conv_form hybrid -pubout"},
}

// keysOfEveryKind returns PKCS #8 by the kind of key.
func keysOfEveryKind(t testing.TB, w workshop) map[string][]byte {
	return map[string][]byte{
		"RSA": []byte(read(t, "rsa-1024")), "DSA": []byte(read(t, "dsa-1024")),
		"P-224": []byte(read(t, "p224")), "P-256": []byte(read(t, "p256")), "P-521": []byte(read(t, "p521")), "secp256k1": []byte(read(t, "secp256k1")),
		"Ed25519": w.run("openssl genpkey -algorithm ed25519"), "X25519": w.run("openssl genpkey -algorithm x25519"),
		"RSA-PSS": w.run("openssl genpkey -algorithm RSA-PSS -pkeyopt rsa_keygen_bits:1024 -pkeyopt rsa_pss_keygen_md:sha256"),
	}
}

func TestEveryKindOfKeyInOpenSSLsForms(t *testing.T) {
	for kind, plain := range keysOfEveryKind(t, workshop{t, t.TempDir()}) {
		t.Run(kind, func(t *testing.T) {
			w := workshop{t, t.TempDir()}
			want, err := keyfile.Parse(plain)
			require.NoError(t, err)
			require.Equal(t, kind, want.Kind())
			w.write("k", plain)
			public := w.run("openssl pkey -in k -pubout -outform DER")
			if kind != "X25519" {
				w.run("openssl req -x509 -key k -subj /CN=a -out cert")
			}
			for _, form := range opensslForms {
				if !regexp.MustCompile(form.kinds).MatchString(kind) {
					continue
				}
				file := w.run("openssl " + form.command)
				private := !regexp.MustCompile(`^req|^x509|-pubout`).MatchString(form.command)
				requireSame(t, want, public, file, private, form.command)
				requireSame(t, want, public, append(file, "\r\n\x00"...), private, form.command+", with more after it")
				if strings.Contains(form.command, "PASS") {
					requireLocked(t, file, form.command)
				}
				if !bytes.HasPrefix(file, []byte("-----")) {
					requireSame(t, want, public, base64.StdEncoding.AppendEncode(nil, file), private, form.command+", in base64")
				}
			}
		})
	}
}

func TestTheAdviceForOtherCiphersWorks(t *testing.T) {
	w := workshop{t, t.TempDir()}
	w.write("k", []byte(read(t, "secp256k1")))
	for _, command := range []string{"pkcs8 -topk8 -v1 PBE-SHA1-3DES", "pkcs8 -topk8 -v2 camellia256", "pkey -traditional -camellia128",
		"pkcs12 -export -nocerts -inkey k -keypbe PBE-SHA1-3DES"} {
		w.write("FILE", w.run("openssl "+command+" -in k -passout pass:PASS"))
		_, err := with(passphrase).Parse(w.read("FILE"))
		require.ErrorContains(t, err, "`openssl ", command)
		w.run(strings.Replace(strings.Split(err.Error(), "`")[1], "NEW.pem", "NEW", 1) + " -passin pass:PASS -passout pass:PASS")
		key, err := with(passphrase).Parse(w.read("NEW"))
		require.NoError(t, err, command)
		assert.True(t, key.Private)
	}
}

func TestOpenSSHKeys(t *testing.T) {
	for _, keyType := range []string{"rsa -b 1024", "ecdsa -b 256", "ecdsa -b 521", "ed25519"} {
		t.Run(keyType, func(t *testing.T) {
			w := workshop{t, t.TempDir()}
			w.run("ssh-keygen -q -N EMPTY -f k -t " + keyType)
			want, err := keyfile.Parse(w.read("k"))
			require.NoError(t, err)
			line := w.read("k.pub")
			var public []byte
			if want.Curve25519 == "" {
				block, _ := pem.Decode(w.run("ssh-keygen -e -m PKCS8 -f k.pub"))
				public = block.Bytes
			} else { // which OpenSSH does not export
				wire, err := base64.StdEncoding.DecodeString(strings.Fields(string(line))[1])
				require.NoError(t, err)
				public = append([]byte("\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00"), wire[len(wire)-32:]...)
			}
			requireSame(t, want, public, w.read("k"), true, "private")
			requireSame(t, want, public, line, false, "public")
			requireSame(t, want, public, append([]byte("# a key\r\nname namespaces=\"a b\" "), line...), false, "with options")
			w.run("ssh-keygen -q -s k -I name k.pub")
			requireSame(t, want, public, w.read("k-cert.pub"), false, "a certificate")
			_, err = keyfile.Parse(bytes.Repeat(line, 2))
			assert.ErrorContains(t, err, "2 public keys")

			w.write("FILE", w.run("ssh-keygen -e -f k.pub"))
			_, err = keyfile.Parse(w.read("FILE"))
			require.ErrorContains(t, err, "RFC 4716")
			requireSame(t, want, public, w.run(strings.Split(err.Error(), "`")[1]), false, "converted as advised")

			w.run("ssh-keygen -q -p -a 1 -N PASS -f k")
			requireSame(t, want, public, w.read("k"), true, "encrypted")
			requireLocked(t, w.read("k"), "encrypted")
		})
	}
}

// jwkOf writes a key by RFC 7518, section 6, and RFC 8037.
func jwkOf(k, public *keyfile.Key) map[string]any {
	text := base64.RawURLEncoding.EncodeToString
	switch point := public.Point; {
	case k.RSA != nil:
		return map[string]any{"kty": "RSA", "n": text(k.RSA.N.Bytes()), "e": "AQAB", "d": text(k.RSA.D.Bytes()),
			"p": text(k.RSA.Primes[0].Bytes()), "q": text(k.RSA.Primes[1].Bytes())}
	case k.Curve != nil:
		return map[string]any{"kty": "EC", "crv": k.Kind(), "x": text(point[1 : 1+len(point)/2]), "y": text(point[1+len(point)/2:]), "d": text(k.Scalar)}
	default:
		return map[string]any{"kty": "OKP", "crv": k.Kind(), "x": text(point), "d": text(k.Scalar)}
	}
}

func TestJWKs(t *testing.T) {
	w := workshop{t, t.TempDir()}
	keys := keysOfEveryKind(t, w)
	encode := func(v any) []byte {
		text, err := json.MarshalIndent(v, "", "  ")
		require.NoError(t, err)
		return text
	}
	for _, kind := range []string{"RSA", "P-256", "P-521", "secp256k1", "Ed25519", "X25519"} {
		w.write("k", keys[kind])
		der := w.run("openssl pkey -in k -pubout -outform DER")
		want, errPrivate := keyfile.Parse(keys[kind])
		public, errPublic := keyfile.Parse(der)
		require.NoError(t, errPrivate)
		require.NoError(t, errPublic)
		members := jwkOf(want, public)
		members["kid"], members["key_ops"] = "1", []string{"sign"}
		requireSame(t, want, der, encode(members), true, kind)
		requireSame(t, want, der, encode(map[string]any{"keys": []any{members}}), true, kind+" in a set")
		if delete(members, "p"); kind == "RSA" {
			key, err := keyfile.Parse(encode(members))
			require.NoError(t, err)
			assert.ErrorContains(t, key.Withheld, "lacks its primes")
		}
		delete(members, "d")
		requireSame(t, want, der, encode(members), false, kind+", public")
	}
}

func FuzzParse(f *testing.F) {
	w := workshop{f, f.TempDir()}
	for _, name := range []string{"p224", "secp256k1", "rsa-1024", "dsa-1024"} {
		block, _ := pem.Decode([]byte(read(f, name)))
		f.Add(block.Bytes)
		f.Add([]byte(read(f, name)))
	}
	w.write("k", []byte(read(f, "secp256k1")))
	for _, command := range []string{"pkcs8 -topk8 -in k -iter 1 -outform DER -passout pass:PASS", "ec -in k -param_enc explicit -outform DER",
		"pkcs12 -export -inkey k -nocerts -nomac -iter 1 -passout pass:PASS", "req -new -key k -subj /CN=a -outform DER",
		"genpkey -algorithm RSA-PSS -pkeyopt rsa_keygen_bits:512 -pkeyopt rsa_pss_keygen_md:sha256 -outform DER"} {
		f.Add(w.run("openssl " + command))
	}
	f.Add([]byte(`{"keys":[{"kty":"OKP","crv":"X25519","x":"` + strings.Repeat("A", 43) + `"}]}`))
	f.Add([]byte("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + strings.Repeat("A", 43)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if key, err := with(passphrase).Parse(data); err == nil {
			require.NotEmpty(t, key.Kind())
			_, err := key.MarshalPublic()
			require.NoError(t, err)
		}
	})
}
