package keyfile

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"math/big"
	"math/bits"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// sample returns the PKCS #8 of one of the project's keys.
func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(testenv.Path(t, "testvectors", "keys", name+".pem"))
	require.NoError(t, err)
	block, _ := pem.Decode(data)
	return block.Bytes
}

func sampleRSA(t testing.TB) *rsa.PrivateKey {
	key, err := x509.ParsePKCS8PrivateKey(sample(t, "rsa-1024"))
	require.NoError(t, err)
	return key.(*rsa.PrivateKey)
}

// encode returns the DER of a SEQUENCE.
func encode(t testing.TB, components ...any) []byte {
	der, err := asn1.Marshal(components)
	require.NoError(t, err)
	return der
}

func bitsOf(data []byte) asn1.BitString { return asn1.BitString{Bytes: data, BitLength: 8 * len(data)} }

// tagged returns an optional component of an ECPrivateKey.
func tagged(t testing.TB, tag int, value any) asn1.RawValue {
	der, err := asn1.Marshal(value)
	require.NoError(t, err)
	return asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: tag, IsCompound: true, Bytes: der}
}

func certificate(t testing.TB, public any, extensions ...pkix.Extension) []byte {
	signer, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(0x7e5e71a1), ExtraExtensions: extensions}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, signer)
	require.NoError(t, err)
	return der
}

// assertKey compares by reflection, so that it sees what Key.Format hides.
func assertKey(t *testing.T, want *Key, der []byte, name string) {
	t.Helper()
	got, err := Parse(der)
	require.NoError(t, err, name)
	assert.True(t, assert.ObjectsAreEqual(want, got), "%s gives another key", name)
}

func TestX509ReadsTheUsualFormsAndAgreesWithTheLenientReader(t *testing.T) {
	for _, name := range []string{"rsa-1024", "rsa-2048", "rsa-3072", "rsa-4096", "rsa-8192", "p224", "p256", "p384", "p521"} {
		pkcs8 := sample(t, name)
		private, err := x509.ParsePKCS8PrivateKey(pkcs8)
		require.NoError(t, err)
		files := [][]byte{pkcs8}
		var public any
		switch k := private.(type) {
		case *rsa.PrivateKey:
			public = k.Public()
			files = append(files, x509.MarshalPKCS1PrivateKey(k), x509.MarshalPKCS1PublicKey(&k.PublicKey))
		case *ecdsa.PrivateKey:
			public = k.Public()
			sec1, err := x509.MarshalECPrivateKey(k)
			require.NoError(t, err)
			files = append(files, sec1)
		}
		info, err := x509.MarshalPKIXPublicKey(public)
		require.NoError(t, err)
		for i, der := range append(files, info, certificate(t, public)) {
			lenient, err := parseLeniently(readSequence(der))
			require.NoError(t, err)
			assert.True(t, assert.ObjectsAreEqual(lenient, parseWithX509(der, readSequence(der))), "%s, file %d", name, i)
		}
	}
}

func TestUnusualRSAKeys(t *testing.T) {
	k := sampleRSA(t)
	p, q, crt, one := k.Primes[0], k.Primes[1], k.Precomputed, big.NewInt(1)
	private := func(e int, d, p, q *big.Int) *Key {
		return &Key{Private: true, RSA: &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: k.N, E: e}, D: d, Primes: []*big.Int{p, q}}}
	}
	usual := private(k.E, k.D, p, q)
	public := &Key{RSA: &rsa.PrivateKey{PublicKey: k.PublicKey}}
	totient := new(big.Int).Mul(new(big.Int).Sub(p, one), new(big.Int).Sub(q, one))
	largeD := new(big.Int).Add(k.D, totient)
	unsignedN := asn1.RawValue{Tag: asn1.TagInteger, Bytes: k.N.Bytes()}
	paddedE := asn1.RawValue{Tag: asn1.TagInteger, Bytes: []byte{0, 1, 0, 1}}

	for name, c := range map[string]struct {
		der  []byte
		want *Key
	}{
		"the primes swapped": {encode(t, 0, k.N, k.E, k.D, q, p, crt.Dq, crt.Dp, new(big.Int).ModInverse(p, q)), private(k.E, k.D, q, p)},
		"CRT values of zero": {encode(t, 0, k.N, k.E, k.D, p, q, 0, 0, 0), usual},
		"wrong CRT values":   {encode(t, 0, k.N, k.E, k.D, p, q, crt.Dq, crt.Dp, 1), usual},
		"d not reduced":      {encode(t, 0, k.N, k.E, largeD, p, q, crt.Dp, crt.Dq, crt.Qinv), private(k.E, largeD, p, q)},
		"odd integers":       {encode(t, 0, unsignedN, paddedE, k.D, p, q, crt.Dp, crt.Dq, crt.Qinv), usual},
	} {
		assertKey(t, c.want, c.der, name)
		assertKey(t, c.want, encode(t, 0, []any{oidRSA, asn1.NullRawValue}, c.der), name+" in PKCS #8")
	}
	assertKey(t, public, encode(t, unsignedN, paddedE), "a public key with odd integers")
	assertKey(t, public, encode(t, []any{oidRSA}, bitsOf(encode(t, k.N, k.E))), "no NULL")

	const largeE = 1<<32 + 15 // a prime
	if e := big.NewInt(largeE); e.BitLen() < bits.UintSize {
		d := new(big.Int).ModInverse(e, totient)
		dP, dQ := new(big.Int).Mod(d, new(big.Int).Sub(p, one)), new(big.Int).Mod(d, new(big.Int).Sub(q, one))
		assertKey(t, private(int(e.Int64()), d, p, q), encode(t, 0, k.N, e, d, p, q, dP, dQ, crt.Qinv), "a large e")
	}
}

func TestUnusualCurveKeys(t *testing.T) {
	scalar := append([]byte{0}, bytes.Repeat([]byte{7}, 31)...)
	k, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar)
	require.NoError(t, err)
	point, err := k.PublicKey.Bytes()
	require.NoError(t, err)
	compressed := elliptic.MarshalCompressed(k.Curve, k.X, k.Y)
	other, err := Parse(sample(t, "p256"))
	require.NoError(t, err)
	oid := curveOIDs[curve.P256()]

	for name, want := range map[string]*Key{
		"no point":           {Scalar: scalar},
		"a compressed point": {Scalar: scalar, Point: compressed},
		"another point":      {Scalar: scalar, Point: other.Point}, // kept, for the caller to refuse
		"a short scalar":     {Scalar: scalar[1:], Point: point},
		"a long scalar":      {Scalar: slices.Concat([]byte{0}, scalar), Point: point},
	} {
		want.Private, want.Curve = true, curve.P256()
		named, unnamed := []any{1, want.Scalar, tagged(t, 0, oid)}, []any{1, want.Scalar}
		if want.Point != nil {
			stored := tagged(t, 1, bitsOf(want.Point))
			named, unnamed = append(named, stored), append(unnamed, stored)
		}
		assertKey(t, want, encode(t, named...), name)
		assertKey(t, want, encode(t, 0, []any{oidEC, oid}, encode(t, unnamed...)), name+" in PKCS #8")
		assertKey(t, want, encode(t, 0, []any{oidEC, oid}, encode(t, named...)), name+" in PKCS #8, with the curve twice")
	}
	assertKey(t, &Key{Curve: curve.P256(), Point: compressed}, encode(t, []any{oidEC, oid}, bitsOf(compressed)), "a compressed public key")
}

func TestCertificatesWithFaultsOutsideTheKey(t *testing.T) {
	public := &sampleRSA(t).PublicKey
	keyUsage := pkix.Extension{Id: asn1.ObjectIdentifier{2, 5, 29, 15}, Value: []byte("not DER")}
	private := pkix.Extension{Id: asn1.ObjectIdentifier{1, 2, 3, 4}, Value: asn1.NullBytes}
	for name, der := range map[string][]byte{
		"a negative serial number": bytes.Replace(certificate(t, public), []byte("\x7e\x5e\x71\xa1"), []byte("\xfe\x5e\x71\xa1"), 1),
		"a malformed extension":    certificate(t, public, keyUsage),
		"a repeated extension":     certificate(t, public, private, private),
	} {
		_, err := x509.ParseCertificate(der)
		require.Error(t, err, name)
		assertKey(t, &Key{RSA: &rsa.PrivateKey{PublicKey: *public}}, der, name)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	k := sampleRSA(t)
	p256, err := Parse(sample(t, "p256"))
	require.NoError(t, err)
	point := tagged(t, 1, bitsOf(p256.Point))
	otherCurveInside := encode(t, 1, p256.Scalar, tagged(t, 0, curveOIDs[curve.P384()]), point)
	for cause, der := range map[string][]byte{
		"exponent is too large":    encode(t, k.N, k.N),
		"(Ed448) is not":           encode(t, []any{asn1.ObjectIdentifier{1, 3, 101, 113}}, bitsOf(make([]byte, 57))),
		"does not name its curve":  encode(t, 1, p256.Scalar, point),
		"curve (1.3.132.0.31) is":  encode(t, 1, p256.Scalar, tagged(t, 0, asn1.ObjectIdentifier{1, 3, 132, 0, 31}), point),
		"the key is malformed":     encode(t, 0, []any{oidEC, curveOIDs[curve.P256()]}, otherCurveInside),
		"no key or certificate in": append([]byte{0}, sample(t, "p256")...),
		"keep one":                 append(sample(t, "p256"), sample(t, "p224")...),
	} {
		_, err := Parse(der)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAPrivateHalfThatCannotBeUsedLeavesThePublicOne(t *testing.T) {
	k := sampleRSA(t)
	public := &rsa.PrivateKey{PublicKey: k.PublicKey}
	assertKey(t, &Key{RSA: public, Withheld: errManyPrimes}, encode(t, 1, k.N, k.E, k.D, 3, 5, 1, 1, 1, []any{[]any{7, 1, 1}}), "three primes")
	assertKey(t, &Key{RSA: public, Withheld: errNoPrimes}, encode(t, 0, k.N, k.E, k.D, 0, 0, 0, 0, 0), "no primes")
}

func TestASpeltOutCurveMustMatchInEveryPart(t *testing.T) {
	c := elliptic.P256().Params()
	fixed := func(x *big.Int) []byte { return x.FillBytes(make([]byte, 32)) }
	g := elliptic.Marshal(c, c.Gx, c.Gy)
	for wrong := range 7 { // 0 is none
		plus := func(part int, x *big.Int) *big.Int {
			if part == wrong {
				return testenv.Int(x, 2)
			}
			return x
		}
		base := elliptic.Marshal(c, c.Gx, c.Gy)
		if wrong == 6 {
			base = elliptic.Marshal(c, c.Gx, new(big.Int).Sub(c.P, c.Gy))
		}
		field := []any{asn1.ObjectIdentifier{1, 2, 840, 10045, 1, 1}, plus(1, c.P)}
		coefficients := []any{fixed(plus(2, testenv.Int(c.P, -3))), fixed(plus(3, c.B))}
		key, err := Parse(encode(t, []any{oidEC, []any{1, field, coefficients, base, plus(4, c.N), plus(5, big.NewInt(1))}}, bitsOf(g)))
		if wrong == 0 {
			require.NoError(t, err)
			assert.Equal(t, curve.P256(), key.Curve)
		} else {
			assert.ErrorContains(t, err, "spells out a curve that is none of", "part %d", wrong)
		}
	}
}

func TestKeyDerivationIsLimited(t *testing.T) {
	oid := func(text string) asn1.RawValue {
		id, err := x509.ParseOID(text)
		require.NoError(t, err)
		der, err := id.MarshalBinary()
		require.NoError(t, err)
		return asn1.RawValue{Tag: asn1.TagOID, Bytes: der}
	}
	salt, aes := make([]byte, 16), []any{oid("2.16.840.1.101.3.4.1.42"), make([]byte, 16)}
	encrypted := func(derivation string, parameters ...any) []byte {
		return encode(t, []any{oid("1.2.840.113549.1.5.13"), []any{[]any{oid(derivation), parameters}, aes}}, make([]byte, 48))
	}
	const pbkdf2, scrypt = "1.2.840.113549.1.5.12", "1.3.6.1.4.1.11591.4.11"
	pfx := func(inside []byte, macIterations int) []byte {
		content := []any{oid("1.2.840.113549.1.7.1"), tagged(t, 0, inside)}
		return encode(t, 3, content, []any{[]any{[]any{oid("1.3.14.3.2.26")}, make([]byte, 20)}, salt, macIterations})
	}
	for name, der := range map[string][]byte{
		"PBKDF2":           encrypted(pbkdf2, salt, maxIterations+1),
		"beyond 64 bits":   encrypted(pbkdf2, salt, testenv.Power(64, 1)),
		"scrypt's N":       encrypted(scrypt, salt, 1<<22, 1, 1),
		"scrypt's product": encrypted(scrypt, salt, 1<<14, 8, 32),
		"a PFX's MAC":      pfx(nil, maxIterations+1),
		"a PFX in all":     pfx(encrypted(pbkdf2, salt, maxIterations/2+1), maxIterations/2),
	} {
		_, err := Parse(der)
		assert.ErrorIs(t, err, errWork, name)
	}
	_, err := Parse(encrypted(pbkdf2, salt, maxIterations))
	assert.ErrorIs(t, err, ErrEncrypted)
}

func TestADamagedLengthIsNotReadAsAnotherKey(t *testing.T) {
	public := &sampleRSA(t).PublicKey
	info, err := x509.MarshalPKIXPublicKey(public)
	require.NoError(t, err)
	e65537, e256 := []byte{2, 3, 1, 0, 1}, []byte{2, 2, 1, 0, 1} // the second has a byte to spare
	for _, der := range [][]byte{info, certificate(t, public)} {
		_, err := Parse(bytes.Replace(der, e65537, e256, 1))
		assert.ErrorIs(t, err, errMalformed)
	}
}

func TestSlowRSAKeysAreNotValidated(t *testing.T) {
	huge := new(big.Int).SetBytes(bytes.Repeat([]byte{0x7f}, maxFile/8))
	withCRT := encode(t, 0, huge, 3, huge, huge, huge, huge, huge, huge)
	assert.False(t, isQuickToValidate(readSequence(withCRT)))
	k := sampleRSA(t)
	withoutCRT := encode(t, 0, k.N, k.E, k.D, k.Primes[0], k.Primes[1])
	_, err := Parse(encode(t, 0, []any{oidRSA, asn1.NullRawValue}, withoutCRT))
	assert.ErrorIs(t, err, errMalformed)
}

func TestKeysPrintNoSecret(t *testing.T) {
	for name, want := range map[string]string{"rsa-1024": "RSA private key", "dsa-1024": "DSA private key", "p256": "P-256 private key"} {
		key, err := Parse(sample(t, name))
		require.NoError(t, err)
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d", "%x"} {
			assert.Equal(t, want, fmt.Sprintf(verb, key))
			assert.Equal(t, want, fmt.Sprintf(verb, *key))
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, name := range []string{"rsa-2048", "rsa-8192", "p256", "p521"} {
		file := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: sample(b, name)})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := Parse(file)
				require.NoError(b, err)
			}
		})
	}
}
