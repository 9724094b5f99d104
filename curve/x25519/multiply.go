package x25519

import (
	"context"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// shape is a kind of multiplication.
type shape struct {
	basePoint bool // there are no peers
}

func (s shape) Name() string {
	return program.Describe("X25519", map[string]bool{"of the base point": s.basePoint})
}

func (s shape) Variants(_ program.Target, method string) ([]program.Variant, error) {
	if s.basePoint {
		return curve25519.Variants(method, program.Window, program.Ladder)
	}
	return curve25519.Variants(method, program.Ladder)
}

// baseU is the coordinate of the base point.
const baseU = 9

// operation is a call of X25519(k, u), by RFC 7748, section 5.
//
// A clamped k is a multiple of the cofactors of the curve and of its twist. So k·P is never the
// point with u = 0, and the function gives zeros exactly if k·P is infinity.
type operation struct {
	shape
	keys, peers *batch.Batch
}

func (o *operation) Alike() bool { return true }

func (o *operation) Shape(int) (shape, error) { return o.shape, nil }

func (o *operation) Room(int) int { return size }

func (o *operation) Check(i int) error {
	switch {
	case len(o.keys.At(i)) != size:
		return ErrPrivateKey
	case !o.basePoint && len(o.peers.At(i)) != size:
		return ErrPublicKey
	}
	return nil
}

// scalar sets k to item i's clamped key.
func (o *operation) scalar(k *[size]byte, i int) {
	copy(k[:], o.keys.At(i))
	curve25519.Clamp(k)
}

func (o *operation) addScalars(b *curve25519.Builder) program.Num {
	if o.keys.Shared() {
		var k [size]byte
		defer clear(k[:])
		o.scalar(&k, 0)
		return b.SharedString(k[:])
	}
	return b.Input(size, func(i int, dst []byte) error {
		var k [size]byte
		defer clear(k[:])
		o.scalar(&k, i)
		curve25519.Reverse(dst, k[:])
		return nil
	})
}

func (o *operation) Program(_ shape, _ batch.Items, v program.Variant) *program.Program {
	b := curve25519.NewBuilder(v.Target)
	k := o.addScalars(b)
	var product curve25519.Rung
	switch {
	case !o.basePoint:
		product = b.Ladder(k, b.Strings(size, o.peers.At))
	case v.Method == program.Ladder:
		product = b.Ladder(k, b.Constant([]byte{baseU}))
	default: // the Edwards base point maps to this one, and has a table
		product = b.ToMontgomery(b.MultiplyBase(b.Reduce(k)[0]))
	}
	return b.Return(b.U(product, ErrLowOrder))
}

func (o *operation) CPU(_ context.Context, i int, room []byte) (int, error) {
	var k [size]byte
	defer clear(k[:])
	o.scalar(&k, i)
	if o.basePoint {
		reduced, err := edwards25519.NewScalar().SetBytesWithClamping(k[:])
		if err != nil {
			return 0, err
		}
		defer reduced.Set(edwards25519.NewScalar())
		return copy(room, new(edwards25519.Point).ScalarBaseMult(reduced).BytesMontgomery()), nil
	}
	if !curve25519.LadderOnHost(room, &k, (*[size]byte)(o.peers.At(i))) {
		return 0, ErrLowOrder
	}
	return size, nil
}
