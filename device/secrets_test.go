package device_test

import (
	"bytes"
	"crypto"
	stddsa "crypto/dsa"
	stdrsa "crypto/rsa"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"log/slog"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	. "github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

func readKey(t *testing.T, name string) *keyfile.Key {
	file, err := keyfile.Read(Path(t, "testvectors", "keys", name+".pem"))
	require.NoError(t, err)
	return file
}

// formats returns every verb, with every flag that changes how fmt walks a value.
func formats() (all []string) {
	for _, verb := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		for _, flag := range []string{"", "+", "#"} {
			all = append(all, "%"+flag+string(verb))
		}
	}
	return all
}

// traces returns how a piece of a secret looks under a format, or under %v, which fmt falls back on:
// as bytes, as a machine word of a big number, and as part of a number in hex or decimal.
func traces(format string, secret []byte) []string {
	piece, whole := secret[len(secret)-16:len(secret)-8], new(big.Int).SetBytes(secret)
	all := []string{string(piece), hex.EncodeToString(piece), strings.ToUpper(hex.EncodeToString(piece)), whole.String()[:20]}
	for _, format := range []string{format, "%v"} {
		all = append(all, fmt.Sprintf(format, uint(binary.BigEndian.Uint64(piece))), middle(fmt.Sprintf(format, secret)))
	}
	// Some verbs print a type, an address or one character, whatever the value.
	var telling []string
	for _, trace := range all {
		if len(trace) >= 8 && format[len(format)-1] != 'p' && !strings.Contains(trace, "\ufffd") {
			telling = append(telling, trace)
		}
	}
	return append(telling, hex.EncodeToString(piece))
}

func middle(text string) string { return text[len(text)/4 : len(text)*3/4] }

func shows(text, format string, secrets ...[]byte) bool {
	for _, secret := range secrets {
		for _, trace := range traces(format, secret) {
			if strings.Contains(text, trace) {
				return true
			}
		}
	}
	return false
}

// holders returns a value, and a pointer to it, in every kind of place.
func holders[T any](pointer *T) []any {
	type exported struct {
		Value   T
		Pointer *T
	}
	type unexported struct {
		value   T
		pointer *T
		boxed   any
	}
	value := reflect.ValueOf(pointer).Elem().Interface() // a plain copy is one that vet objects to
	open, closed := &exported{value.(T), pointer}, &unexported{value.(T), pointer, value}
	return []any{pointer, value, &pointer, reflect.ValueOf(pointer), open, closed, reflect.ValueOf(open).Elem().Interface(),
		reflect.ValueOf(closed).Elem().Interface(), []*T{pointer}, map[int]any{0: value}, struct{ deep *unexported }{closed}}
}

func requireHidden[T any](t *testing.T, pointer *T, secrets ...[]byte) {
	t.Helper()
	for k, holder := range holders(pointer) {
		for _, format := range formats() {
			require.False(t, shows(fmt.Sprintf(format, holder), format, secrets...), "%s of holder %d of a %T", format, k, pointer)
		}
		var log bytes.Buffer
		slog.New(slog.NewTextHandler(&log, nil)).Info("", "key", holder)
		slog.New(slog.NewJSONHandler(&log, nil)).Info("", "key", holder)
		require.False(t, shows(log.String(), "%v", secrets...), "the log of holder %d of a %T", k, pointer)
	}
}

func TestNoVerbPrintsASecret(t *testing.T) {
	dev, scalar := CPU(t), NewRandom(t).Exact(255).Bytes()
	for _, format := range []string{"%v", "%s", "%q", "%d", "%x", "%#v", "%e"} { // the search does find what is printed
		require.True(t, shows(fmt.Sprintf(format, struct{ b []byte }{scalar}), format, scalar), format)
	}

	private := readKey(t, "rsa-1024").RSA
	rsaKey, err := rsa.NewKey(dev, private)
	require.NoError(t, err)
	_, err = rsaKey.Sign(nil, scalar, crypto.SHA256)
	require.NoError(t, err)
	p, q := private.Primes[0], private.Primes[1]
	requireHidden(t, rsaKey, private.D.Bytes(), p.Bytes(), q.Bytes(), new(big.Int).Mod(private.D, Int(p, -1)).Bytes(), new(big.Int).ModInverse(q, p).Bytes())

	for _, c := range []*curve.Curve{curve.P256(), curve.Secp256k1()} {
		curveKey, err := c.NewKey(dev, scalar)
		require.NoError(t, err)
		requireHidden(t, curveKey, scalar)
	}

	legacy := readKey(t, "dsa-1024").DSA
	dsaKey, err := dsa.NewKey(dev, legacy)
	require.NoError(t, err)
	requireHidden(t, dsaKey, legacy.X.Bytes())

	generated := Batch()
	require.NoError(t, curve.P256().GenerateKeys(t.Context(), dev, generated, Batch(), 1))
	requireHidden(t, generated, generated.At(0))
	for _, b := range []*device.Batch{Batch(scalar), device.Wrap(scalar, 32), device.Repeat(scalar, 2)} {
		requireHidden(t, b, scalar)
	}
}

func TestNoErrorHoldsASecret(t *testing.T) {
	ctx, dev, r := t.Context(), CPU(t), NewRandom(t)
	secret, long := append([]byte{0xff, 0xff, 0xff, 0xff, 0xff}, r.Bytes(27)...), r.Exact(1<<17).Bytes()
	one, keys, number := Batch([]byte{1}), Batch(secret), new(big.Int).SetBytes(secret)
	private, legacy := readKey(t, "rsa-1024").RSA, readKey(t, "dsa-1024").DSA
	rsaKey, err := rsa.NewKey(dev, private)
	require.NoError(t, err)
	second := func(_ any, err error) error { return err }

	for k, err := range []error{
		second(curve.P256().NewKey(dev, secret)),
		second(curve.NewKey(dev, secret)),
		second(curve.NewKey(dev, private)),
		second(rsa.NewKey(dev, &stdrsa.PrivateKey{PublicKey: private.PublicKey, D: number, Primes: private.Primes})),
		second(rsa.NewKey(dev, &stdrsa.PrivateKey{PublicKey: private.PublicKey, D: private.D, Primes: []*big.Int{number, private.Primes[1]}})),
		second(rsa.NewKey(dev, &stdrsa.PrivateKey{PublicKey: private.PublicKey, D: private.D, Primes: private.Primes[:1]})),
		second(dsa.NewKey(dev, &stddsa.PrivateKey{PublicKey: legacy.PublicKey, X: number})),
		second(dsa.NewKey(dev, &stddsa.PrivateKey{PublicKey: legacy.PublicKey, X: new(big.Int).SetBytes(secret[13:])})),
		curve.P256().Sign(ctx, dev, Batch(), keys, one, nil),
		curve.P256().ECDH(ctx, dev, Batch(), keys, one),
		curve.P256().PublicKeys(ctx, dev, Batch(), device.Wrap(secret, 31)),
		curve.P256().ScalarBaseMult(ctx, dev, Batch(), Batch(long)),
		field.Exp(ctx, dev, Batch(), one, Batch(long), keys),
		field.Exp(ctx, dev, Batch(), one, keys, Batch(long)),
		field.Inverse(ctx, dev, Batch(), keys, keys),
		rsaKey.RawPrivate(ctx, Batch(), Batch(long)),
		rsa.Encrypt(ctx, dev, []*stdrsa.PublicKey{&private.PublicKey}, Batch(), Batch(long), &stdrsa.OAEPOptions{Hash: crypto.SHA256}),
	} {
		require.Error(t, err, k)
		for _, format := range []string{"%v", "%#v", "%d"} {
			assert.False(t, shows(fmt.Sprintf(format, err), format, secret, long, private.D.Bytes(), private.Primes[0].Bytes(), private.Primes[1].Bytes()), "error %d", k)
		}
	}
}
