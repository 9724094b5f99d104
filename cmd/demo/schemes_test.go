package main

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	dcrd "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/sha3"

	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

const valid, notValid = `{"valid":true}` + "\n", `{"valid":false}` + "\n"

func TestEd25519AgreesWithOpenSSL(t *testing.T) {
	key := file(t, openssl(t, nil, "genpkey", "-algorithm", "ed25519"))
	want := openssl(t, nil, "pkeyutl", "-sign", "-rawin", "-inkey", key, "-in", file(t, []byte("héllo")))
	assert.Equal(t, want, demo(t, "héllo", "sign", "--lines", "--key", key).one(t, "sig"))

	der := openssl(t, nil, "pkey", "-pubout", "-outform", "DER", "-in", key)
	rows := fmt.Sprintf("text,sig,curve,pub\nhéllo,%[1]x,Ed25519,%[2]x\nhello,%[1]x,ed25519,%[2]x\nhéllo,%[1]x,Ed25519,02%062[3]x", want, der[len(der)-32:], 0)
	assert.Equal(t, valid+notValid+notValid, demo(t, rows, "verify").stdout)
	assert.Equal(t, valid+notValid+valid, demo(t, rows, "verify", "--key", file(t, der)).stdout, "no row overrides --key")

	answers := demo(t, `{"text":"x","hash":"sha512"}`+"\n"+`{"digest":"00"}`, "sign", "--key", key).rows(t)
	assert.Contains(t, answers[0]["error"], "takes no hash")
	assert.Contains(t, answers[1]["error"], "and no digest")

	// The key and R are the identity, but R is not written canonically.
	row := fmt.Sprintf(`{"msg":"","curve":"Ed25519","pub":"01%062x","sig":"ee%s7f%064x"}`, 0, strings.Repeat("ff", 30), 0)
	assert.Equal(t, notValid, demo(t, row, "verify").stdout)
	assert.Equal(t, valid, demo(t, row, "verify", "--zip215").stdout)
}

func TestCurve25519KeysAgreeWithOpenSSL(t *testing.T) {
	release(t)
	newKey(t, "--curve=X25519")
	public, err := os.ReadFile("k.pub")
	require.NoError(t, err)
	assert.Equal(t, public, openssl(t, nil, "pkey", "-pubout", "-in", "k"))

	pair := demo(t, "", "keygen", "--curve=x25519")
	der := openssl(t, nil, "pkey", "-pubout", "-outform", "DER", "-in", "k")
	cut := len(der) - 32
	want := openssl(t, nil, "pkeyutl", "-derive", "-inkey", "k", "-peerform", "DER", "-peerkey", file(t, slices.Concat(der[:cut], pair.one(t, "pub"))))
	assert.Equal(t, want, demo(t, fmt.Sprintf("curve,d,peer\nX25519,%x,%x", pair.one(t, "d"), der[cut:]), "ecdh").one(t, "z"))
	assert.Equal(t, want, demo(t, fmt.Sprintf("peer\n%x", pair.one(t, "pub")), "ecdh", "--key=k").one(t, "z"))
	assert.Equal(t, pair.one(t, "pub"), demo(t, pair.stdout, "pubkey").one(t, "pub"))
	assert.Contains(t, demo(t, "", "sign", "--key=k").stderr, "is for ecdh")

	pair = demo(t, "", "keygen", "--curve=ed25519")
	assert.EqualValues(t, ed25519.NewKeyFromSeed(pair.one(t, "d"))[32:], pair.one(t, "pub"))
	assert.Equal(t, pair.one(t, "pub"), demo(t, pair.stdout, "pubkey").one(t, "pub"))
}

func TestPubkeyPrintsAKeyFilesPublicHalf(t *testing.T) {
	keys := []string{keyPath(t, "rsa-1024"), keyPath(t, "dsa-1024"), keyPath(t, "secp256k1"), file(t, openssl(t, nil, "genpkey", "-algorithm", "ed25519"))}
	for _, key := range keys {
		assert.Equal(t, result{stdout: string(openssl(t, nil, "pkey", "-pubout", "-in", key))}, demo(t, "", "pubkey", "--key", key))
	}
}

func secp256k1Key(t *testing.T) (string, *secp256k1.PrivateKey) {
	path := keyPath(t, "secp256k1")
	key, err := keyfile.Read(path)
	require.NoError(t, err)
	return path, secp256k1.PrivKeyFromBytes(key.Scalar)
}

func TestSchnorrAgreesWithBtcec(t *testing.T) {
	path, private := secp256k1Key(t)
	message := testenv.NewRandom(t).Bytes(32)
	ours, err := schnorr.ParseSignature(demo(t, fmt.Sprintf("msg\n%x", message), "sign", "--schnorr", "--key", path).one(t, "sig"))
	require.NoError(t, err)
	assert.True(t, ours.Verify(message, private.PubKey()))

	theirs, err := schnorr.Sign(private, message, schnorr.CustomNonce([32]byte{}))
	require.NoError(t, err)
	assert.Equal(t, theirs.Serialize(), demo(t, fmt.Sprintf("msg\n%x", message), "sign", "--schnorr", "--deterministic", "--key", path).one(t, "sig"))
	rows := fmt.Sprintf("msg,sig,pub\n%[1]x,%[2]x,%[3]x\n%[1]x00,%[2]x,%[3]x", message, theirs.Serialize(), schnorr.SerializePubKey(private.PubKey()))
	assert.Equal(t, valid+notValid, demo(t, rows, "verify", "--schnorr").stdout)
	assert.Equal(t, valid+notValid, demo(t, rows, "verify", "--schnorr", "--key", path).stdout)
}

func TestRecoveryAgreesWithDcrd(t *testing.T) {
	path, private := secp256k1Key(t)
	keccak := func(data []byte) []byte {
		h := sha3.NewLegacyKeccak256()
		h.Write(data)
		return h.Sum(nil)
	}
	compact := dcrd.SignCompact(private, keccak([]byte("pay")), false) // v + 27, r, s
	sig := demo(t, "pay", "sign", "--lines", "--recoverable", "--deterministic", "--hash=keccak256", "--key", path).one(t, "sig")
	assert.Equal(t, slices.Concat(compact[1:], []byte{compact[0] - 27}), sig)

	point := private.PubKey().SerializeUncompressed()
	rows := fmt.Sprintf("text,hash,sig\npay,keccak256,%x\npay,Keccak-256,%x%x", sig, compact[1:], compact[:1])
	assert.Equal(t, result{stdout: strings.Repeat(fmt.Sprintf(`{"pub":"%x","address":"%x"}`+"\n", point, keccak(point[1:])[12:]), 2)}, demo(t, rows, "recover"))
	assert.Equal(t, valid+valid, demo(t, rows, "verify", "--recoverable", "--key", path).stdout)
	assert.Contains(t, demo(t, fmt.Sprintf("text,sig\npay,%x", sig[:64]), "recover").stdout, "r ‖ s ‖ v on secp256k1 has 65")

	sig = demo(t, "pay", "sign", "--lines", "--recoverable", "--key", keyPath(t, "p384")).one(t, "sig")
	der := openssl(t, nil, "pkey", "-pubout", "-outform", "DER", "-in", keyPath(t, "p384"))
	assert.Equal(t, fmt.Sprintf(`{"pub":"%x"}`+"\n", der[len(der)-97:]), demo(t, fmt.Sprintf("text,sig\npay,%x", sig), "recover", "--curve=p384").stdout)
}

func TestPrimes(t *testing.T) {
	r := demo(t, "id,n\na,0\nb,2\nc,231\nd,7fffffff\n", "prime") // 0x231 is 561
	assert.Zero(t, r.status, "a composite is no failure")
	assert.Equal(t, []any{false, true, false, true}, column(t, r, "prime"))

	generated := demo(t, "", "prime", "--generate=96", "--safe", "--count=7")
	require.Len(t, generated.rows(t), 7)
	for _, text := range column(t, generated, "n") {
		n, _ := new(big.Int).SetString(text.(string), 16)
		assert.Equal(t, 96, n.BitLen())
		assert.True(t, n.ProbablyPrime(8) && new(big.Int).Rsh(n, 1).ProbablyPrime(8))
	}
	assert.Equal(t, strings.Repeat(`{"prime":true}`+"\n", 7), demo(t, generated.stdout, "prime").stdout)
	assert.Equal(t, exitCannotRun, demo(t, "", "prime", "--generate=8").status)
}

func TestKeygenFillsAFolder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "keys")
	require.Equal(t, result{}, demo(t, "", "keygen", "--rsa=1024", "--count=9", "--out", folder))
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	moduli := map[string]bool{}
	for _, entry := range entries {
		moduli[string(openssl(t, nil, "rsa", "-check", "-noout", "-modulus", "-in", filepath.Join(folder, entry.Name())))] = true
	}
	assert.Len(t, moduli, 9)
	assert.Contains(t, demo(t, "", "keygen", "--rsa=1024", "--count=2", "--out", folder).stderr, "never written over")
	assert.Contains(t, demo(t, "", "keygen", "--out", filepath.Join(folder, "curve")).stderr, "the key is on P-224")
}

func TestPSSKeysAreHonoured(t *testing.T) {
	for _, options := range []string{"", "md:sha384", "md:sha256 mgf1_md:sha512 saltlen:10", "md:sha256 mgf1_md:sha256 saltlen:0"} {
		args, hash := []string{"genpkey", "-algorithm", "RSA-PSS", "-pkeyopt", "rsa_keygen_bits:1024"}, "-sha256"
		for option := range strings.FieldsSeq(options) {
			args = append(args, "-pkeyopt", "rsa_pss_keygen_"+option)
		}
		if options == "md:sha384" {
			hash = "-sha384"
		}
		key := file(t, openssl(t, nil, args...))
		sig := demo(t, "x", "sign", "--lines", "--key", key).one(t, "sig")
		openssl(t, []byte("x"), "dgst", hash, "-prverify", key, "-signature", file(t, sig))
		certificate := file(t, openssl(t, nil, "req", "-x509", "-subj", "/CN=a", "-key", key))
		rows := fmt.Sprintf("text,sig\nx,%[1]x\ny,%[1]x", openssl(t, []byte("x"), "dgst", hash, "-sign", key))
		assert.Equal(t, valid+notValid, demo(t, rows, "verify", "--key", certificate).stdout, options)
		assert.Equal(t, string(openssl(t, nil, "pkey", "-pubout", "-in", key)), demo(t, "", "pubkey", "--key", key).stdout)
		assert.Contains(t, demo(t, "", "encrypt", "--key", key).stderr, "for PSS signatures alone")
		if options != "" {
			assert.Contains(t, demo(t, "", "sign", "--hash=sha512", "--key", key).stderr, "restricted to")
			assert.Contains(t, demo(t, "", "sign", "--mgf1-hash=sha224", "--key", key).stderr, "restricted to MGF1")
		}
	}
}

func TestMasksWithAHashOfTheirOwn(t *testing.T) {
	key := keyPath(t, "rsa-1024") // too small for a salt as long as SHA-512's digest
	pss := []string{"dgst", "-sha512", "-sigopt", "rsa_padding_mode:pss", "-sigopt", "rsa_mgf1_md:sha1"}
	flags := []string{"--pss", "--hash=sha512", "--mgf1-hash=sha1", "--key", key}
	sig := demo(t, "x", append([]string{"sign", "--lines"}, flags...)...).one(t, "sig")
	openssl(t, []byte("x"), slices.Concat(pss, []string{"-sigopt", "rsa_pss_saltlen:62", "-prverify", key, "-signature", file(t, sig)})...)
	row := fmt.Sprintf("text,sig\nx,%x", openssl(t, []byte("x"), append(pss, "-sign", key)...))
	assert.Equal(t, valid, demo(t, row, append([]string{"verify"}, flags...)...).stdout)
	assert.Equal(t, notValid, demo(t, row, "verify", "--pss", "--hash=sha512", "--key", key).stdout)

	oaep := []string{"pkeyutl", "-inkey", key, "-pkeyopt", "rsa_padding_mode:oaep", "-pkeyopt", "rsa_oaep_md:sha256", "-pkeyopt", "rsa_mgf1_md:sha1"}
	ct := base64.StdEncoding.EncodeToString(openssl(t, []byte("hi"), append(oaep, "-encrypt")...))
	assert.Equal(t, "hi", string(demo(t, "ct\n"+ct, "decrypt", "--base64", "--mgf1-hash=sha1", "--key", key).one(t, "msg")))
	assert.Contains(t, demo(t, "ct\n"+ct, "decrypt", "--key", key).stdout, "give --base64")
	ours, err := base64.StdEncoding.DecodeString(demo(t, "hi", "encrypt", "--lines", "--base64", "--mgf1-hash=sha1", "--key", key).rows(t)[0]["ct"].(string))
	require.NoError(t, err)
	assert.Equal(t, "hi", string(openssl(t, ours, append(oaep, "-decrypt")...)))
}

func TestEveryHashAgreesWithOpenSSL(t *testing.T) {
	key := keyPath(t, "rsa-1024")
	for _, name := range []string{"SHA-512/224", "sha512-256", "SHA3-224", "sha3_256", "SHA3-384", "SHA3-512", "SHA2-512/256"} {
		theirs := strings.NewReplacer("sha-", "sha", "sha2-", "sha", "/", "-", "_", "-").Replace(strings.ToLower(name))
		assert.Equal(t, openssl(t, []byte("x"), "dgst", "-"+theirs, "-sign", key), demo(t, "x", "sign", "--lines", "--hash", name, "--key", key).one(t, "sig"), name)
	}
}

func TestDSAKeysOfOpenSSLsDefaultSizes(t *testing.T) {
	key := file(t, openssl(t, nil, "genpkey", "-paramfile", file(t, openssl(t, nil, "genpkey", "-genparam", "-algorithm", "DSA", "-pkeyopt", "pbits:1024", "-pkeyopt", "qbits:224"))))
	sig := demo(t, "x", "sign", "--lines", "--key", key).one(t, "sig")
	openssl(t, []byte("x"), "dgst", "-sha256", "-prverify", key, "-signature", file(t, sig))
	assert.Equal(t, valid, demo(t, fmt.Sprintf("text,sig\nx,%x", openssl(t, []byte("x"), "dgst", "-sha256", "-sign", key)), "verify", "--key", key).stdout)
}
