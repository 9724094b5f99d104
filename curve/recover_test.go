package curve

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"math/big"
	"path"
	"slices"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	dcrd "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// sampledCurves is eachCurve, but a software adapter takes the methods other than the default on
// secp256k1 alone, and leaves out the one that the default is. SwiftShader, the slowest, takes one case.
func sampledCurves(t *testing.T, methods []string, f func(t *testing.T, dev *device.Device, c *Curve)) {
	eachCurve(t, methods, func(t *testing.T, dev *device.Device, c *Curve) {
		method, isSlowest := path.Base(t.Name()), IsSwiftShader(dev)
		taken := method == "auto" && (!isSlowest || c == Secp256k1()) || !isSlowest && c == Secp256k1() && method != "window"
		if !taken && !Full(dev) {
			t.Skip("sampled; set PKGPU_TEST_FULL")
		}
		f(t, dev, c)
	})
}

func rsv(c *Curve, r, s *big.Int, v byte) []byte {
	return slices.Concat(r.FillBytes(make([]byte, c.size())), s.FillBytes(make([]byte, c.size())), []byte{v})
}

// recovered is SEC 1's recovery on the oracle's arithmetic. It returns nil if there is no key.
func recovered(c *Curve, digest, sig []byte) []byte {
	curve := c.get()
	r, s, v := number(sig[:curve.Size]), number(sig[curve.Size:2*curve.Size]), sig[2*curve.Size]%27
	x := new(big.Int).Mul(curve.N, n(int64(v/2)))
	if x.Add(x, r).Cmp(curve.P) >= 0 || lift(c, x) == nil {
		return nil
	}
	point := lift(c, x)
	if point[2*curve.Size]&1 != v&1 {
		point = times(c, n(-1), point)
	}
	e := number(digest)
	e.Rsh(e, uint(max(0, 8*len(digest)-curve.BitSize)))
	inverse := r.ModInverse(r, curve.N)
	return added(c, times(c, s.Mul(s, inverse), point), times(c, e.Mul(e, inverse).Neg(e), curve.Generator))
}

// dcrdForm moves v to the front, with its offset.
func dcrdForm(sig []byte) []byte { return append([]byte{sig[64]%27 + 27}, sig[:64]...) }

// requireRecovers checks each item against the oracle and Go's verification, and on secp256k1 against dcrd.
func requireRecovers(t *testing.T, dev *device.Device, c *Curve, digests, sigs *device.Batch) (keys *device.Batch) {
	keys = Batch()
	err := c.Recover(t.Context(), dev, keys, digests, sigs, nil)
	require.Equal(t, sigs.Len(), keys.Len(), err)
	for i := range sigs.Len() {
		digest, sig := digests.At(i), sigs.At(i)
		want := recovered(c, digest, sig)
		require.True(t, bytes.Equal(want, keys.At(i)), "item %d: %v", i, device.ItemErr(err, i))
		if c == Secp256k1() {
			theirs, _, err := dcrd.RecoverCompact(dcrdForm(sig), digest)
			require.True(t, err != nil && want == nil || err == nil && bytes.Equal(want, theirs.SerializeUncompressed()), i)
		}
		if want == nil {
			require.ErrorIs(t, device.ItemErr(err, i), ErrSignature, i)
			continue
		}
		key, err := c.ParsePublicKey(want)
		require.NoError(t, err)
		require.True(t, ecdsa.Verify(key, digest, number(sig[:c.size()]), number(sig[c.size():2*c.size()])), i)
	}
	return keys
}

func TestRecovery(t *testing.T) {
	sampledCurves(t, methods, func(t *testing.T, dev *device.Device, c *Curve) {
		random, curve, digests, sigs := NewRandom(t), c.get(), Batch(), Batch()
		add := func(digest []byte, r, s *big.Int, v byte) {
			digests.Append(digest)
			sigs.Append(rsv(c, r, s, v))
		}
		// A small r names a point for ids 2 and 3 too, up to where r + n is p.
		gap := new(big.Int).Sub(curve.P, curve.N)
		rs := []*big.Int{gap, Int(gap, 1), Int(curve.N, -1)}
		for i := range int64(4) {
			rs = append(rs, n(1+i), Int(gap, -1-i))
		}
		for i, r := range rs {
			for v := range byte(4) {
				if Full(dev) || int(v)%2 == i/2%2 {
					add(random.Bytes(1+(13*i+int(v))%80), r, random.Exact(curve.BitSize-1), v+27*byte(i%2))
				}
			}
		}
		// R = ±G and e = ±s: the two terms are equal, or the key is infinity. Then e = 0, and e = n.
		s, r := random.Exact(200), new(big.Int).Mod(curve.Gx, curve.N)
		for _, e := range []*big.Int{s, new(big.Int).Sub(curve.N, s), n(0), curve.N} {
			digest := new(big.Int).Lsh(e, uint(8*curve.Size-curve.BitSize)).FillBytes(make([]byte, curve.Size))
			add(digest, r, s, 0)
			add(digest, r, s, 1)
		}
		keys, beyond := requireRecovers(t, dev, c, digests, sigs), 0
		for i := range keys.Len() {
			if len(keys.At(i)) > 0 && sigs.At(i)[2*curve.Size]%27 >= 2 {
				beyond++
			}
		}
		require.Positive(t, beyond)
	})
}

func TestRecoveryNamesEachCause(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		c, curve, one := Secp256k1(), Secp256k1().get(), n(1)
		good := rsv(c, curve.Gx, one, 1)
		cases := []struct {
			sig   []byte
			cause string
		}{
			{nil, "length"}, {good[:64], "length"}, {append(bytes.Clone(good), 0), "length"},
			{rsv(c, n(0), one, 0), "between 1"}, {rsv(c, one, n(0), 0), "between 1"}, {rsv(c, curve.N, one, 0), "between 1"}, {rsv(c, one, curve.N, 0), "between 1"},
			{rsv(c, one, one, 4), "recovery id is"}, {rsv(c, one, one, 26), "recovery id is"}, {rsv(c, one, one, 31), "recovery id is"},
			{rsv(c, one, one, 54), "recovery id is"}, {rsv(c, one, one, 255), "recovery id is"},
			{rsv(c, one, Int(number(curve.HalfOrder), 1), 0), "above half"},
			{rsv(c, n(5), one, 0), "no point"}, {rsv(c, curve.Gx, one, 2), "no point"},
			{rsv(c, curve.Gx, one, 0), "infinity"},
		}
		sigs, keys := Batch(good, rsv(c, one, number(curve.HalfOrder), 0)), Batch()
		for _, bad := range cases {
			sigs.Append(bad.sig)
		}
		err := c.Recover(t.Context(), dev, keys, device.Repeat([]byte{1}, sigs.Len()), sigs, &Options{LowS: true})
		assert.NoError(t, device.ItemErr(err, 0))
		assert.NoError(t, device.ItemErr(err, 1))
		for i, bad := range cases {
			assert.ErrorIs(t, device.ItemErr(err, 2+i), ErrSignature, i)
			assert.ErrorContains(t, device.ItemErr(err, 2+i), bad.cause, i)
			assert.Empty(t, keys.At(2+i))
		}
		assert.ErrorContains(t, c.Recover(t.Context(), dev, keys, Batch([]byte{1}), Batch(good), crypto.SHA256), "digest has 1 bytes")
		assert.ErrorContains(t, c.Recover(t.Context(), dev, keys, Batch(nil), Batch(good), nil), "digest is empty")
		assert.ErrorContains(t, c.Recover(t.Context(), dev, keys, Batch(), Batch(good), nil), "0 digests but 1 signatures")
		assert.ErrorContains(t, new(Curve).Recover(t.Context(), dev, keys, Batch(), Batch(), nil), "curve is nil")
	})
}

func TestRecoverableSignatures(t *testing.T) {
	sampledCurves(t, methods, func(t *testing.T, dev *device.Device, c *Curve) {
		if !Full(dev) && c == P384() {
			t.Skip("sampled; set PKGPU_TEST_FULL")
		}
		ctx, random, private, public, digests, sigs := t.Context(), NewRandom(t), Batch(), Batch(), Batch(), Batch()
		for range 12 {
			d := random.Exact(c.get().BitSize - 1)
			private.Append(d.Bytes())
			public.Append(times(c, d, c.get().Generator))
			digests.Append(random.Bytes(32))
		}
		options := []*Options{{Recoverable: true}}
		if Full(dev) || c == P224() {
			options = append(options, &Options{Recoverable: true, Deterministic: true, Hash: crypto.SHA256})
		}
		for _, opts := range options {
			require.NoError(t, c.Sign(ctx, dev, sigs, private, digests, opts))
			require.Equal(t, public.Bytes(), requireRecovers(t, CPU(t), c, digests, sigs).Bytes())
			require.NoError(t, c.Verify(ctx, CPU(t), public, digests, sigs, &Options{Recoverable: true, LowS: true}))
			for i := range sigs.Len() {
				require.Less(t, sigs.At(i)[2*c.size()], byte(4))
				if c == Secp256k1() && opts.Deterministic {
					require.Equal(t, dcrd.SignCompact(secp256k1.PrivKeyFromBytes(private.At(i)), digests.At(i), false), dcrdForm(sigs.At(i)))
				}
			}
		}
	})
}

// On the CPU a Key has a faster way to sign, which knows no recovery id.
func TestAKeyGivesRecoveryIDs(t *testing.T) {
	for _, c := range all {
		key, err := c.NewKey(CPU(t), []byte{7})
		require.NoError(t, err)
		for i := range byte(24) {
			sig, err := key.Sign(nil, []byte{i}, &Options{Recoverable: true})
			require.NoError(t, err)
			require.Equal(t, key.public, recovered(c, []byte{i}, sig))
		}
	}
}

// That is also what confirms the id of a deterministic signature.
func TestVerificationChecksTheRecoveryID(t *testing.T) {
	defer func(usual int) { tableFrom = usual }(tableFrom)
	tableFrom = 2
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		c, r := P224(), n(1)
		for lift(c, r) == nil || lift(c, new(big.Int).Add(r, c.get().N)) == nil {
			r = Int(r, 1)
		}
		sigs, digests := Batch(), device.Repeat([]byte{9}, 8)
		for _, v := range []byte{0, 1, 2, 3, 27, 28, 29, 30} {
			sigs.Append(rsv(c, r, Int(c.get().N, -5), v))
		}
		for id := range 4 {
			keys := device.Repeat(recovered(c, digests.At(id), sigs.At(id)), sigs.Len())
			if id%3 != 0 {
				keys = device.Wrap(keys.Bytes(), len(keys.At(0)))
			}
			err := c.Verify(t.Context(), dev, keys, digests, sigs, &Options{Recoverable: true})
			for i := range sigs.Len() {
				if i%4 == id {
					require.NoError(t, device.ItemErr(err, i))
				} else {
					require.ErrorIs(t, device.ItemErr(err, i), ErrSignature)
				}
			}
		}
	})
}

func TestAWrongRecoveryIDIsNotConfirmed(t *testing.T) {
	o, sigs := &signOperation{dev: CPU(t)}, Batch()
	options := &Options{Hash: crypto.SHA256, Deterministic: true, Recoverable: true}
	require.NoError(t, o.run(t.Context(), Secp256k1(), sigs, Batch([]byte{5}), Batch(make([]byte, 32)), options))
	require.True(t, o.ConfirmsOnCPU(0, sigs.At(0)))
	sigs.At(0)[64] ^= 1
	require.False(t, o.ConfirmsOnCPU(0, sigs.At(0)))
	require.ErrorIs(t, o.Confirm(t.Context(), sigs), ErrSignature)
}

// foreignCurve is another package's curve, of which only the parameters may be asked.
type foreignCurve struct {
	elliptic.Curve
	params *elliptic.CurveParams
}

func (c foreignCurve) Params() *elliptic.CurveParams { return c.params }

func TestCurvesAreKnownByTheirParameters(t *testing.T) {
	for _, c := range all {
		key, err := c.NewKey(CPU(t), []byte{7})
		require.NoError(t, err)
		private, nameless := key.ECDSA(), *c.get().CurveParams
		nameless.Name, private.Curve = "", foreignCurve{params: &nameless}
		again, err := NewKey(CPU(t), private)
		require.NoError(t, err)
		assert.Same(t, c, again.curve)
		assert.Equal(t, key.public, again.public)

		for k := range 5 {
			for _, wrong := range []*big.Int{nil, n(7919)} {
				other := *c.get().CurveParams
				*[]**big.Int{&other.P, &other.N, &other.B, &other.Gx, &other.Gy}[k] = wrong
				private.Curve = foreignCurve{params: &other}
				_, _, err = MarshalPublicKey(&private.PublicKey)
				assert.ErrorContains(t, err, "its parameters are not")
			}
		}
		private.Curve = foreignCurve{}
		_, err = NewKey(CPU(t), private)
		assert.ErrorContains(t, err, "unknown curve")
	}
}
