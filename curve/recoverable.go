package curve

import (
	"fmt"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Signatures of the form r ‖ s ‖ v. With r, the recovery id v names the point R = k·G.

// The bits of a recovery id, as wgsl/curve/recovery_id.wgsl sets them.
const (
	oddY        = 1
	beyondOrder = 2 // x = r + n
)

// legacyOffset is what Bitcoin's signed messages and Ethereum's first transactions add to a recovery id.
const legacyOffset = 27

var (
	errLength     = fmt.Errorf("%w: it does not have the length of r, s and a recovery id", ErrSignature)
	errRange      = fmt.Errorf("%w: r or s is not between 1 and the group's order less 1", ErrSignature)
	errHighS      = fmt.Errorf("%w: s is above half of the group's order", ErrSignature)
	errRecoveryID = fmt.Errorf("%w: its recovery id is neither from 0 to 3 nor from 27 to 30", ErrSignature)
	errNoPoint    = fmt.Errorf("%w: r and the recovery id name no point of the curve", ErrSignature)
)

// recoveryID returns the id of an uncompressed point.
func recoveryID(c *ec.Curve, point []byte) byte {
	id := point[len(point)-1] & oddY
	if !nat.Less(point[1:1+c.Size], c.Order) {
		id |= beyondOrder
	}
	return id
}

// encodeRecoverable fills dst with r ‖ s ‖ v.
func encodeRecoverable(c *ec.Curve, dst, r, s []byte, id byte) int {
	length := c.Order.Encode(dst[:2*c.Size], r, s, true)
	dst[length] = id
	return length + 1
}

// recoverableSigs is a batch of such signatures.
type recoverableSigs struct {
	*batch.Batch
	curve *ec.Curve
	lowS  bool // a high s is refused
}

// parse checks signature i, and writes R's x to the end of dst. That is below p, but may belong to no point.
func (sigs recoverableSigs) parse(i int, dst []byte) (s []byte, id byte, err error) {
	c, sig := sigs.curve, sigs.At(i)
	if len(sig) != 2*c.Size+1 {
		return nil, 0, errLength
	}
	r, s, inRange := c.Order.Parse(sig[:2*c.Size], true)
	if id = sig[2*c.Size]; id >= legacyOffset {
		id -= legacyOffset
	}
	switch {
	case id > oddY|beyondOrder:
		return nil, 0, errRecoveryID
	case !inRange:
		return nil, 0, errRange
	case sigs.lowS && nat.Less(c.HalfOrder, s):
		return nil, 0, errHighS
	case id&beyondOrder != 0 && !nat.Less(r, c.PrimeLessOrder):
		return nil, 0, errNoPoint
	}
	program.Align(dst, r)
	if id&beyondOrder != 0 {
		increase(dst[len(dst)-c.Size:], c.Order)
	}
	return s, id, nil
}

// increase sets x = x + y. Both have one length, which the sum fits.
func increase(x, y []byte) {
	sum := 0
	for i := len(x) - 1; i >= 0; i-- {
		sum = sum>>8 + int(x[i]) + int(y[i])
		x[i] = byte(sum)
	}
}

// addTo adds R's x, s and the recovery id to a program. A signature that parse refuses fails its item.
func (sigs recoverableSigs) addTo(b *ec.Builder) (x, s, id program.Num) {
	size := 4 * b.Order.Words
	all := b.Input(2*size+4, func(i int, dst []byte) error {
		s, id, err := sigs.parse(i, dst[:size])
		program.Align(dst[size:2*size], s)
		dst[len(dst)-1] = id
		return err
	})
	x, s = all.Slice(1, all.Words).Halves()
	return x, s, all.Slice(0, 1)
}

// onHost returns signature i as the compressed form of R, and s.
func (sigs recoverableSigs) onHost(i int) (point, s []byte, err error) {
	point = make([]byte, 1+sigs.curve.Size)
	s, id, err := sigs.parse(i, point[1:])
	point[0] = ec.CompressedEven | id&oddY
	return point, s, err
}
