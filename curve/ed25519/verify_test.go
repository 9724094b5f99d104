package ed25519

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"math/big"
	"slices"
	"testing"

	"filippo.io/edwards25519"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

type verifier func(ctx context.Context, dev *device.Device, publicKeys, messages, sigs *device.Batch, opts crypto.SignerOpts) error

// verdicts returns the outcome of each case, all in one batch.
func verdicts(t *testing.T, dev *device.Device, verify verifier, cases []verifyCase) (outcomes []error) {
	keys, messages, sigs := Batch(), Batch(), Batch()
	for _, c := range cases {
		keys.Append(c.key)
		messages.Append(c.message)
		sigs.Append(c.sig)
	}
	err := verify(t.Context(), dev, keys, messages, sigs, nil)
	require.NoError(t, call.Fatal(err))
	for i := range cases {
		outcomes = append(outcomes, device.ItemErr(err, i))
	}
	return outcomes
}

// requireGosVerdicts returns how many cases are valid.
func requireGosVerdicts(t *testing.T, dev *device.Device, verify verifier, cases []verifyCase) (valid int) {
	for i, err := range verdicts(t, dev, verify, cases) {
		c := cases[i]
		require.Equal(t, ed25519.Verify(c.key, c.message, c.sig), err == nil, "%x: %v", c, err)
		if err == nil {
			valid++
		}
	}
	return valid
}

func littleEndian(x *big.Int) []byte {
	data := x.FillBytes(make([]byte, size))
	slices.Reverse(data)
	return data
}

// smallOrder returns all 14 encodings of the 8 points of small order.
func smallOrder(t *testing.T) (encodings [][]byte) {
	p := edwards25519.NewIdentityPoint()
	for range 8 {
		encodings = append(encodings, p.Add(p, eighthRoot()).Bytes())
	}
	for _, y := range []*big.Int{big.NewInt(1), Power(255, -20), Power(255, -19), Power(255, -18)} { // 1, -1, p and p + 1
		for _, encoding := range [][]byte{littleEndian(y), flipped(littleEndian(y), 255)} {
			if !slices.ContainsFunc(encodings, func(known []byte) bool { return bytes.Equal(known, encoding) }) {
				encodings = append(encodings, encoding)
			}
		}
	}
	require.Len(t, encodings, 14)
	return encodings
}

// With S = 0 and any two points of small order, ZIP 215 says that a signature is valid.
func TestPointsOfSmallOrder(t *testing.T) {
	var cases []verifyCase
	zero := edwards25519.NewScalar()
	for _, A := range smallOrder(t) {
		for _, R := range smallOrder(t) {
			cases = append(cases, forge(zero, zero, A, R, len(cases)))
		}
	}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		cases := Sample(dev, 64, cases)
		valid := requireGosVerdicts(t, dev, VerifyEach, cases)
		assert.True(t, 0 < valid && valid < len(cases), valid)
		assert.Equal(t, make([]error, len(cases)), verdicts(t, dev, VerifyZIP215, cases))
	})
}

// mixedOrderCases are right but for parts of small order, in the key A and in R.
func mixedOrderCases(key *edwards25519.Scalar, A []byte) (cases []verifyCase) {
	for i := range 24 {
		r := sampleScalar(200 + i)
		cases = append(cases, forge(key, r, A, [...][]byte{pure(r), mixed(r)}[i%2], i))
	}
	return cases
}

func TestPointsOfMixedOrder(t *testing.T) {
	key := sampleScalar(1)
	cases := slices.Concat(mixedOrderCases(key, mixed(key)), mixedOrderCases(key, pure(key))[:4])
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		valid := requireGosVerdicts(t, dev, VerifyEach, cases)
		assert.True(t, 2 < valid && valid < len(cases), valid)
		assert.Equal(t, make([]error, len(cases)), verdicts(t, dev, VerifyZIP215, cases))
		for i := range 4 { // and the same alone
			requireGosVerdicts(t, dev, VerifyEach, cases[i:i+1])
		}
	})
}

func TestWhatNoRuleAccepts(t *testing.T) {
	r := NewRandom(t)
	private, message := randomKey(r), r.Bytes(20)
	key, sig := []byte(private[size:]), ed25519.Sign(private, message)
	order, _ := new(big.Int).SetString("7237005577332262213973186563042994240857116359379907606001950938285454250989", 10)
	S := slices.Clone(sig[size:])
	slices.Reverse(S)
	withS := func(x *big.Int) []byte { return slices.Concat(sig[:size], littleEndian(x)) }

	var cases []verifyCase
	for _, wrong := range [][]byte{withS(new(big.Int).Add(new(big.Int).SetBytes(S), order)), withS(order), withS(Int(order, -1)), withS(new(big.Int)),
		flipped(sig, 0), flipped(sig, 1), flipped(sig, 255), flipped(sig, 256), flipped(sig, 511), sig[:63], append(sig[:64:64], 0), nil} {
		cases = append(cases, verifyCase{key, message, wrong})
	}
	cases = append(cases, verifyCase{key, message[1:], sig}, verifyCase{flipped(key, 255), message, sig})
	want := slices.Repeat([]error{ErrSignature}, len(cases))
	for _, wrong := range [][]byte{littleEndian(big.NewInt(2)), littleEndian(Power(255, -17)), key[:31], private, nil} {
		cases, want = append(cases, verifyCase{wrong, message, sig}), append(want, ErrPublicKey)
	}
	cases, want = append(cases, verifyCase{key, message, sig}), append(want, nil)

	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		assert.Equal(t, want, verdicts(t, dev, VerifyEach, cases))
		assert.Equal(t, want, verdicts(t, dev, VerifyZIP215, cases))
	})
}

// Under the identity for a key, R = S·B is valid for every S. That reaches every kind of digit.
func TestEdgesOfS(t *testing.T) {
	var cases []verifyCase
	zero := edwards25519.NewScalar()
	for bit := range 253 {
		for _, x := range []*big.Int{Power(bit, 0), Power(bit, -1)} {
			S, err := edwards25519.NewScalar().SetCanonicalBytes(littleEndian(x))
			require.NoError(t, err)
			cases = append(cases, forge(zero, S, pure(zero), pure(S), bit))
		}
	}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		cases := Sample(dev, 40, cases)
		assert.Equal(t, len(cases), requireGosVerdicts(t, dev, VerifyEach, cases))
	})
}

func TestASharedKeysTableChangesNoVerdict(t *testing.T) {
	defer func(usual int) { tableFrom = usual }(tableFrom)
	tableFrom = 2
	sharing := func(verify verifier, tabled bool) verifier {
		return func(ctx context.Context, dev *device.Device, keys, messages, sigs *device.Batch, opts crypto.SignerOpts) error {
			var trace engine.Trace
			err := verify(engine.WithTrace(ctx, &trace), dev, device.Repeat(keys.At(0), keys.Len()), messages, sigs, opts)
			assert.Equal(t, tabled, trace.Shapes[0].(verifyShape).tabled)
			return err
		}
	}
	key := sampleScalar(1)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		cases := mixedOrderCases(key, mixed(key))
		valid := requireGosVerdicts(t, dev, sharing(VerifyEach, true), cases)
		assert.True(t, 0 < valid && valid < len(cases), valid)
		assert.Equal(t, make([]error, len(cases)), verdicts(t, dev, sharing(VerifyZIP215, true), cases))

		offCurve := mixedOrderCases(key, littleEndian(big.NewInt(2)))[:2]
		assert.Equal(t, []error{ErrPublicKey, ErrPublicKey}, verdicts(t, dev, sharing(VerifyEach, false), offCurve))
	})
}
