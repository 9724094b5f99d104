package curve

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/asn1"
	"fmt"
	"math/big"
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// The oracle is each curve's elliptic.Curve: Go's own, or dcrd's for secp256k1.

var (
	all = []*Curve{P224(), P256(), P384(), P521(), Secp256k1()}
	n   = big.NewInt
)

// eachCurve runs f on every curve and method. A software adapter takes the methods other than
// the default on one curve for each value of a.
func eachCurve(t *testing.T, methods []string, f func(t *testing.T, dev *device.Device, c *Curve)) {
	for _, c := range all {
		t.Run(c.String(), func(t *testing.T) {
			Each(t, methods, func(t *testing.T, dev *device.Device) {
				if !Full(dev) && path.Base(t.Name()) != "auto" && c != P224() && c != Secp256k1() {
					t.Skip("sampled; set PKGPU_TEST_FULL")
				}
				f(t, dev, c)
			})
		})
	}
}

var methods = slices.Concat(Auto, program.CurveMethods)

// times returns k·point, or nil at infinity.
func times(c *Curve, k *big.Int, point []byte) []byte {
	curve := c.get()
	if k = new(big.Int).Mod(k, curve.N); k.Sign() == 0 {
		return nil
	}
	x, y := curve.Coordinates(point)
	return curve.Marshal(curve.Standard.ScalarMult(x, y, k.Bytes()))
}

func TestEdgeScalars(t *testing.T) {
	eachCurve(t, methods, func(t *testing.T, dev *device.Device, c *Curve) {
		r, curve := NewRandom(t), c.get()
		half := new(big.Int).Rsh(curve.N, 1)
		var sweep []*big.Int
		for i := range int64(300) {
			sweep = append(sweep, n(i), Int(curve.N, i), Int(curve.N, -i), Int(half, i-150))
		}
		for bit := range curve.BitSize + 2 {
			sweep = append(sweep, Power(bit, 0), Power(bit, -1))
		}
		ks := append(Sample(dev, 18, sweep), n(0), n(1), n(2), curve.N, Int(curve.N, -1), Int(curve.N, -2), Int(curve.N, 1), half, Int(half, 1),
			new(big.Int).Sub(Power(curve.BitSize, 0), curve.N), Power(curve.BitSize-2, 0), r.Runs(curve.BitSize), r.Exact(curve.BitSize), r.Exact(3*curve.BitSize))
		scalars, point := Batch(), times(c, r.Exact(200), curve.Generator)
		for _, k := range ks {
			scalars.Append(k.Bytes())
		}
		var variable, fixed, shared device.Batch
		errVariable := c.ScalarMult(t.Context(), dev, &variable, scalars, device.Repeat(point, len(ks)))
		errFixed := c.ScalarBaseMult(t.Context(), dev, &fixed, scalars)
		errShared := c.ECDH(t.Context(), dev, &shared, scalars, device.Repeat(point, len(ks)))
		require.Equal(t, []int{len(ks), len(ks), len(ks)}, []int{variable.Len(), fixed.Len(), shared.Len()}, "%v %v %v", errVariable, errFixed, errShared)
		for i, k := range ks {
			want := times(c, k, point)
			require.True(t, bytes.Equal(want, variable.At(i)) && bytes.Equal(times(c, k, curve.Generator), fixed.At(i)), "%#x", k)
			if want == nil {
				require.ErrorIs(t, device.ItemErr(errVariable, i), ErrInfinity)
				require.ErrorIs(t, device.ItemErr(errFixed, i), ErrInfinity)
			}
			if k.Sign() == 0 || k.Cmp(curve.N) >= 0 {
				require.ErrorIs(t, device.ItemErr(errShared, i), ErrPrivateKey)
			} else {
				require.Equal(t, want[1:1+curve.Size], shared.At(i), "%#x", k)
			}
		}
	})
}

// lift returns the point with the coordinate x, or nil.
func lift(c *Curve, x *big.Int) []byte {
	curve := c.get()
	y := new(big.Int).Mul(x, x)
	if y.Sub(y, n(curve.MinusA)).Mul(y, x).Add(y, curve.B).Mod(y, curve.P).ModSqrt(y, curve.P) == nil {
		return nil
	}
	return curve.Marshal(x, y)
}

func TestAwkwardPoints(t *testing.T) {
	eachCurve(t, methods, func(t *testing.T, dev *device.Device, c *Curve) {
		r, curve := NewRandom(t), c.get()
		g, size := curve.Generator, curve.Size
		good := [][]byte{g, times(c, Int(curve.N, -1), g)}
		bad := [][]byte{nil, {0}, g[:len(g)-1], append(bytes.Clone(g), 0), g[1:], append([]byte{6}, g[1:]...), append([]byte{2}, g[1:]...), g[:1+size],
			curve.Marshal(n(0), n(0)), curve.Marshal(curve.Gx, Int(curve.Gy, 1)), curve.Marshal(curve.P, curve.Gy), curve.Marshal(curve.Gx, curve.P)}
		for i := range int64(5) { // x = 0 is on P-256, P-384 and P-521
			for _, x := range []*big.Int{n(i), Int(curve.P, -1-i), r.Runs(curve.BitSize - 1)} {
				point := lift(c, x)
				if point == nil {
					bad = append(bad, append([]byte{2}, x.FillBytes(make([]byte, size))...)) // on the twist
					continue
				}
				good = append(good, point)
				if _, y := curve.Coordinates(point); x.BitLen() < 8 { // the same point, with x not reduced
					above := curve.Marshal(new(big.Int).Add(x, curve.P), y)
					bad = append(bad, above, append([]byte{3}, above[1:1+size]...))
				}
			}
		}
		points, compressed, k := Batch(), Batch(), r.Exact(curve.BitSize-1)
		require.NoError(t, c.Compress(compressed, Batch(good...)))
		var want [][]byte
		for i := range max(len(good), len(bad)) { // bad items lie between good ones, and share their inversions
			at := i % len(good)
			points.Append(good[at])
			points.Append(bad[i%len(bad)])
			points.Append(compressed.At(at))
			want = append(want, times(c, k, good[at]), nil, times(c, k, good[at]))
		}
		out := Batch()
		err := c.ScalarMult(t.Context(), dev, out, device.Repeat(k.Bytes(), points.Len()), points)
		for i := range want {
			if want[i] == nil {
				require.ErrorIs(t, device.ItemErr(err, i), ErrPoint, "%x", points.At(i))
			} else {
				require.NoError(t, device.ItemErr(err, i), "%x", points.At(i))
			}
			require.True(t, bytes.Equal(want[i], out.At(i)), "%x", points.At(i))
		}
	})
}

func TestBatchSizesAndLeadingZeros(t *testing.T) {
	c, scalars := P224(), Batch()
	var want [][]byte
	for k := int64(1); k <= 65 || !slices.ContainsFunc(want, func(x []byte) bool { return x[0] == 0 }); k++ {
		scalars.Append(n(k).Bytes())
		want = append(want, times(c, n(k), c.get().Generator)[1:29])
	}
	Each(t, methods, func(t *testing.T, dev *device.Device) {
		for _, size := range []int{0, 1, 63, 64, 65} {
			from, in, out := len(want)-size, Batch(), Batch()
			for i := from; i < len(want); i++ {
				in.Append(scalars.At(i))
			}
			require.NoError(t, c.ECDH(t.Context(), dev, out, in, device.Repeat(c.get().Generator, size)))
			require.True(t, bytes.Equal(slices.Concat(want[from:]...), out.Bytes()), size)
		}
	})
}

func der(r, s *big.Int) []byte {
	sig, _ := asn1.Marshal(struct{ R, S *big.Int }{r, s})
	return sig
}

func TestSignaturesAgreeWithGo(t *testing.T) {
	eachCurve(t, []string{"auto", "ladder", "ladder7", "jacobian"}, func(t *testing.T, dev *device.Device, c *Curve) {
		ctx, r, curve := t.Context(), NewRandom(t), c.get()
		digests := Batch(r.Bytes(20), r.Bytes(32), r.Bytes(64), r.Bytes(100), append(make([]byte, 9), r.Bytes(70)...), make([]byte, 32), bytes.Repeat([]byte{255}, 66), curve.N.Bytes())
		private, public, sigs := Batch(), Batch(), Batch()
		require.NoError(t, c.GenerateKeys(ctx, dev, private, public, digests.Len()))
		for _, opts := range []*Options{nil, {P1363: true, LowS: true}} {
			require.NoError(t, c.Sign(ctx, dev, sigs, private, digests, opts))
			require.NoError(t, c.Verify(ctx, dev, public, digests, sigs, opts))
			theirs := Batch()
			for i := range digests.Len() {
				key, err := c.NewKey(dev, private.At(i))
				require.NoError(t, err)
				sig := sigs.At(i)
				if opts != nil {
					s := new(big.Int).SetBytes(sig[curve.Size:])
					require.Less(t, s.BitLen(), curve.BitSize)
					sig = der(new(big.Int).SetBytes(sig[:curve.Size]), s)
				}
				require.True(t, ecdsa.VerifyASN1(&key.ECDSA().PublicKey, digests.At(i), sig), "digest %d", i)
				sig, err = ecdsa.SignASN1(rand.Reader, key.ECDSA(), digests.At(i))
				require.NoError(t, err)
				theirs.Append(sig)
			}
			require.NoError(t, c.Verify(ctx, dev, public, digests, theirs, nil))
		}
	})
}

// forged returns a digest and a signature for which verification computes u1·G + u2·Q, with Q = d·G.
func forged(c *Curve, d, u1, u2 *big.Int) (digest, sig []byte, valid bool) {
	curve, r := c.get(), n(1)
	point := times(c, new(big.Int).Add(u1, new(big.Int).Mul(u2, d)), curve.Generator)
	if point != nil {
		r.SetBytes(point[1:1+curve.Size]).Mod(r, curve.N)
	}
	s := new(big.Int).ModInverse(u2, curve.N)
	s.Mul(s, r).Mod(s, curve.N)
	z := new(big.Int).Mul(u1, s)
	return z.Mod(z, curve.N).Lsh(z, uint(8*curve.Size-curve.BitSize)).FillBytes(make([]byte, curve.Size)), der(r, s), point != nil
}

func TestExceptionalVerifications(t *testing.T) {
	defer func(usual int) { tableFrom = usual }(tableFrom)
	tableFrom = 2
	eachCurve(t, methods, func(t *testing.T, dev *device.Device, c *Curve) {
		curve, u := c.get(), NewRandom(t).Exact(200)
		for _, d := range []*big.Int{n(1), Int(curve.N, -1)} { // the keys G and -G
			digests, sigs, verdicts := Batch(), Batch(), []bool{}
			for _, pair := range [][2]*big.Int{{u, u}, {new(big.Int).Sub(curve.N, u), u}, {n(0), u}, {n(1), n(1)}, {n(1), Int(curve.N, -1)}, {u, n(2)}} {
				digest, sig, valid := forged(c, d, pair[0], pair[1])
				digests.Append(digest)
				sigs.Append(sig)
				verdicts = append(verdicts, valid)
			}
			shared := device.Repeat(times(c, d, curve.Generator), sigs.Len())
			for _, keys := range []*device.Batch{shared, device.Wrap(shared.Bytes(), 1+2*curve.Size)} {
				err := c.Verify(t.Context(), dev, keys, digests, sigs, nil)
				for i, valid := range verdicts {
					if valid {
						require.NoError(t, device.ItemErr(err, i), i)
					} else {
						require.ErrorIs(t, device.ItemErr(err, i), ErrSignature, i)
					}
				}
			}
		}
	})
}

func TestMalformedSignatures(t *testing.T) {
	eachCurve(t, Auto, func(t *testing.T, dev *device.Device, c *Curve) {
		curve := c.get()
		digest, good, _ := forged(c, n(1), n(3), n(4))
		var sig struct{ R, S *big.Int }
		_, err := asn1.Unmarshal(good, &sig)
		require.NoError(t, err)
		r, s, plusN := sig.R, sig.S, func(x *big.Int) *big.Int { return new(big.Int).Add(x, curve.N) }
		padded, _ := asn1.Marshal(struct {
			R asn1.RawValue
			S *big.Int
		}{asn1.RawValue{Tag: asn1.TagInteger, Bytes: append([]byte{0, 0}, r.Bytes()...)}, s})
		sigs := Batch(good, der(r, new(big.Int).Sub(curve.N, s)), nil, der(n(0), s), der(r, n(0)), der(curve.N, s), der(r, curve.N), der(plusN(r), s), der(r, plusN(s)),
			der(new(big.Int).Neg(r), s), der(s, r), padded, append(bytes.Clone(good), 0), good[:len(good)-1], append([]byte{0x30, 0x82, 0}, good[1+int(good[1]>>7):]...))
		keys, digests := device.Repeat(curve.Generator, sigs.Len()), device.Repeat(digest, sigs.Len())
		err = c.Verify(t.Context(), dev, keys, digests, sigs, nil)
		require.NoError(t, cmp.Or(device.ItemErr(err, 0), device.ItemErr(err, 1)))
		for i := 2; i < sigs.Len(); i++ {
			require.ErrorIs(t, device.ItemErr(err, i), ErrSignature, i)
		}
		err = c.Verify(t.Context(), dev, keys, digests, sigs, &Options{LowS: true})
		require.NotEqual(t, device.ItemErr(err, 0), device.ItemErr(err, 1), "exactly one of s and n - s is low")
	})
}

func TestVerificationReducesXModuloTheOrder(t *testing.T) {
	eachCurve(t, Auto, func(t *testing.T, dev *device.Device, c *Curve) {
		curve, r := c.get(), int64(1)
		for lift(c, Int(curve.N, r)) == nil {
			r++
		}
		// With a zero digest and s = r, verification computes the key itself, whose x is n + r.
		require.NoError(t, c.Verify(t.Context(), dev, Batch(lift(c, Int(curve.N, r))), Batch([]byte{0}), Batch(der(n(r), n(r))), nil))
	})
}

func TestConversions(t *testing.T) {
	dev := CPU(t)
	for c, standard := range map[*Curve]ecdh.Curve{P256(): ecdh.P256(), P384(): ecdh.P384(), P521(): ecdh.P521()} {
		ours, _ := standard.GenerateKey(rand.Reader)
		theirs, _ := standard.GenerateKey(rand.Reader)
		key, err := NewKey(dev, ours)
		require.NoError(t, err)
		named, peer, err := MarshalPublicKey(theirs.PublicKey())
		require.NoError(t, err)
		assert.Same(t, c, named)
		out := Batch()
		require.NoError(t, key.ECDH(t.Context(), out, Batch(peer)))
		want, _ := theirs.ECDH(ours.PublicKey())
		assert.Equal(t, want, out.At(0))
		back, err := key.ECDSA().ECDH()
		require.NoError(t, err)
		assert.True(t, ours.Equal(back))
	}
	for _, c := range all {
		key, err := c.NewKey(dev, []byte{7})
		require.NoError(t, err)
		again, err := NewKey(dev, key.ECDSA())
		require.NoError(t, err)
		assert.Equal(t, times(c, n(7), c.get().Generator), again.public)
		assert.Equal(t, c.String()+" key", fmt.Sprintf("%#v", key))
	}
}

func TestBadCalls(t *testing.T) {
	ctx, dev, one := t.Context(), CPU(t), Batch([]byte{1})
	x25519, _ := ecdh.X25519().GenerateKey(rand.Reader)
	mismatched, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	mismatched.D = n(5)
	for cause, key := range map[string]crypto.PrivateKey{"unknown curve": x25519, "does not belong": mismatched, "is nil": &ecdsa.PrivateKey{}, "not supported": 5} {
		_, err := NewKey(dev, key)
		assert.ErrorContains(t, err, cause)
	}
	assert.ErrorContains(t, new(Curve).ScalarBaseMult(ctx, dev, Batch(), one), "curve is nil")
	assert.ErrorContains(t, P256().Sign(ctx, dev, Batch(), one, one, &Options{Deterministic: true}), "RFC 6979")
	assert.ErrorContains(t, P256().Sign(ctx, dev, Batch(), one, one, crypto.SHA256), "digest has 1 bytes")
	assert.ErrorIs(t, P256().Sign(ctx, dev, Batch(), Batch(nil), one, nil), ErrPrivateKey)
	assert.ErrorContains(t, P256().GenerateKeys(ctx, dev, Batch(), Batch(), -1), "out of range")
}

func TestCompressChecksEveryPoint(t *testing.T) {
	for _, c := range all {
		curve, size := c.get(), c.get().Size
		good := times(c, n(7), curve.Generator)
		compressed := append([]byte{2 | good[2*size]&1}, good[1:1+size]...)
		offCurve := bytes.Clone(good)
		offCurve[2*size] ^= 2 // its compressed form would be the good point's
		hybrid := append([]byte{4 | compressed[0]}, good[1:]...)
		noY := append([]byte{2}, make([]byte, size)...)
		for _, err := c.ParsePublicKey(noY); err == nil; _, err = c.ParsePublicKey(noY) {
			noY[size]++
		}
		unreduced := append([]byte{2}, curve.P.FillBytes(make([]byte, size))...)

		points, out := Batch(good, compressed, offCurve, hybrid, noY, unreduced, good[:2*size], []byte{0}, nil), Batch()
		for _, bad := range badPoints(c) {
			points.Append(bad)
		}
		x := n(0)
		for lift(c, x) == nil {
			x = Int(x, 1)
		}
		_, y := curve.Coordinates(lift(c, x))
		points.Append(curve.Marshal(x.Add(x, curve.P), y)) // on the curve, but not reduced
		err := c.Compress(out, points)
		for i := range points.Len() {
			if i < 2 {
				assert.NoError(t, device.ItemErr(err, i))
				assert.Equal(t, compressed, out.At(i))
			} else {
				assert.ErrorIs(t, device.ItemErr(err, i), ErrPoint, "%v, point %d", c, i)
				assert.Empty(t, out.At(i))
			}
		}
	}
}
