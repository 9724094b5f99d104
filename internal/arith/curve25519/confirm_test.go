package curve25519

import (
	"errors"
	"slices"
	"testing"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// inOneRound skips the portable rounds on a software adapter. These checks are the same in both arithmetics.
func inOneRound(t *testing.T) {
	if !Target(t).Wide && !Full(Adapter(t)) {
		t.Skip("the wide round runs this test")
	}
}

// claim says that an encoding and an x are those of k·B.
type claim struct{ k, encoding, x []byte }

func claimOf(k *edwards25519.Scalar, p *edwards25519.Point) claim {
	x, _, z, _ := p.ExtendedCoordinates()
	return claim{k.Bytes(), p.Bytes(), x.Multiply(x, new(field.Element).Invert(z)).Bytes()}
}

// refuted returns the items that the confirmation fails, in pools of three.
func refuted(t *testing.T, claims []claim) []int {
	b := NewBuilder(Target(t))
	k := b.Scalars(func(i int) []byte { return claims[i].k }, errors.New("too large"))
	b.ConfirmBaseMultiple(k, Encoded{
		Num: b.Strings(Size, func(i int) []byte { return claims[i].encoding }),
		x:   b.Strings(Size, func(i int) []byte { return claims[i].x })})
	return faulty(t, b.Program, len(claims))
}

// faulty runs a program as a rehearsal, and returns the items that fail a check.
func faulty(t *testing.T, p *program.Program, items int) []int {
	results := batch.NewResults(nil, items, Size)
	report, err := call.Handle(Adapter(t)).Engine().Link().Queue.Run(t.Context(),
		stream.Stream{Program: p, Items: batch.All(items), Results: results, Rehearse: items})
	require.NoError(t, err)
	require.False(t, results.AnyFailed())
	slices.Sort(report.Faulty)
	return report.Faulty
}

// The first three are on the curve, so no check of one point by itself could find them.
func TestAnyOneWrongPointFailsItsPool(t *testing.T) {
	inOneRound(t)
	r := NewRandom(t)
	var claims []claim
	var k *edwards25519.Scalar
	var p *edwards25519.Point
	for range 6 {
		k, _ = edwards25519.NewScalar().SetUniformBytes(r.Bytes(64))
		p = new(edwards25519.Point).ScalarBaseMult(k)
		claims = append(claims, claimOf(k, p))
	}
	require.Empty(t, refuted(t, claims))

	minusOne := make([]byte, Size)
	Reverse(minusOne, Int(prime, -1).Bytes())
	orderTwo, err := new(edwards25519.Point).SetBytes(minusOne)
	require.NoError(t, err)
	damaged := func(change func(c claim)) claim {
		c := claimOf(k, p)
		change(c)
		return c
	}
	for name, wrong := range map[string]claim{
		"a neighbour":       claimOf(k, new(edwards25519.Point).Add(p, basePoint)),
		"the opposite":      claimOf(k, new(edwards25519.Point).Negate(p)),
		"off by order two":  claimOf(k, new(edwards25519.Point).Add(p, orderTwo)),
		"the sign's bit":    damaged(func(c claim) { c.encoding[Size-1] ^= 0x80 }),
		"a bit of y":        damaged(func(c claim) { c.encoding[7] ^= 1 }),
		"a bit of x":        damaged(func(c claim) { c.x[7] ^= 1 }),
		"zeros for a point": damaged(func(c claim) { clear(c.encoding); clear(c.x) }),
	} {
		for _, at := range []int{1, 3, 5} {
			spoilt := slices.Clone(claims)
			spoilt[at] = wrong
			assert.Equal(t, []int{1, 3, 5}, refuted(t, spoilt), "%s at %d", name, at)
		}
	}
}

func TestAPointThatHasLeftTheCurveIsNotTakenOut(t *testing.T) {
	inOneRound(t)
	for name, takeOut := range map[string]func(b *Builder, p Point) program.Num{
		"Edwards":    func(b *Builder, p Point) program.Num { return b.Encode(p).Num },
		"Montgomery": func(b *Builder, p Point) program.Num { return b.U(b.ToMontgomery(p), errors.New("infinity")) },
	} {
		b := NewBuilder(Target(t))
		table := slices.Clone(secretComb.table(b.kernels.base, basePoint).Words)
		table[0] ^= 1 // of 1·B
		k := b.Scalars(func(i int) []byte { return []byte{byte(1 + i)} }, nil)
		p := b.MultiplyBase(k)
		b.Steps[0].Table = &program.Table{Words: table}
		assert.Equal(t, []int{0}, faulty(t, b.Return(takeOut(b, p)), 2), name)
	}
}
