package command

import (
	"fmt"
	"strings"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pkgpu/pkgpu/curve"
)

// What a signature's or a point's length says about its encoding.

// xOnlySize is that of a public key of BIP-340 or on Curve25519.
const xOnlySize = 32

// coordinateSizes are in bytes. On these curves a scalar has as many.
var coordinateSizes = map[*curve.Curve]int{curve.P224(): 28, curve.P256(): 32, curve.P384(): 48, curve.P521(): 66, curve.Secp256k1(): 32}

// signatureHint returns what to try for a signature that has another encoding's length, or "".
func (f Flags) signatureHint(it *item) string {
	sig := it.operands[operandSignature]
	der := cryptobyte.String(sig)
	isDER := der.SkipASN1(asn1.SEQUENCE) && der.Empty()
	size := coordinateSizes[it.curve.sec1]
	switch it.scheme {
	case schemeRSA:
		return f.lengthHint(sig, it.key.RSA.Size(), "this key's")
	case schemeEd25519, schemeSchnorr:
		return f.lengthHint(sig, 2*xOnlySize, it.scheme.String()+"'s")
	case schemeDSA:
		size = (it.key.DSA.Q.BitLen() + 7) / 8
	}
	switch {
	case f.Recoverable && len(sig) != 2*size+1:
		return fmt.Sprintf("sig has %d bytes, and r ‖ s ‖ v has %d; try without --recoverable", len(sig), 2*size+1)
	case f.Recoverable || isDER && !f.P1363:
		return ""
	case isDER:
		return "sig is in DER; try without --p1363"
	case len(sig) == 2*size && !f.P1363 && it.curve.sec1 == curve.Secp256k1():
		return "sig has the length of r ‖ s, and is not DER; try --p1363, or --schnorr"
	case len(sig) == 2*xOnlySize && size == xOnlySize && !f.P1363:
		return "sig has the length of r ‖ s, and is not DER; try --p1363 or an Ed25519 key"
	case len(sig) == 2*size && !f.P1363:
		return "sig has the length of r ‖ s, and is not DER; try --p1363"
	case len(sig) == 2*size+1 && it.scheme == schemeECDSA:
		return "sig has the length of r ‖ s ‖ v; try --recoverable"
	case f.P1363:
		return f.lengthHint(sig, 2*size, "this key's")
	case len(sig) > 0:
		return "sig is not DER" + f.base64Hint()
	}
	return ""
}

func (f Flags) lengthHint(sig []byte, want int, whose string) string {
	if len(sig) == want || len(sig) == 0 {
		return ""
	}
	return fmt.Sprintf("sig has %d bytes, and %s signatures have %d%s", len(sig), whose, want, f.base64Hint())
}

// base64Hint is needed since hex is often well-formed base64 too.
func (f Flags) base64Hint() string {
	if f.Base64 {
		return "; if it is hex, try without --base64"
	}
	return ""
}

// checkPointLength fails unless a public key has a length that the curve allows.
func (c Curve) checkPointLength(column string, point []byte, xOnly bool) error {
	size, n := coordinateSizes[c.sec1], len(point)
	var hint string
	switch {
	case c.sec1 == nil || xOnly:
		if n == xOnlySize {
			return nil
		}
		if hint = "and must have 32"; xOnly {
			hint += ": the x of the point alone"
		}
	case n == size+1 || n == 2*size+1:
		return nil
	case n == 2*size:
		hint = "as x ‖ y has; put 04 before it"
	case n == size && c.sec1 == curve.Secp256k1():
		hint = "as x alone has; put 02 or 03 before it, or verify with --schnorr"
	case n > 0 && point[0] == 0x30:
		hint = "and begins as DER does; give the point alone, or the key as a file"
	default:
		hint = fmt.Sprintf("and a point of %v has %d or %d%s", c, size+1, 2*size+1, curvesWithPointsOf(n))
	}
	return fmt.Errorf("%s has %d bytes, %s", column, n, hint)
}

// curvesWithPointsOf names the curves that a length suits.
func curvesWithPointsOf(n int) string {
	var names []string
	for _, c := range []*curve.Curve{curve.P224(), curve.P256(), curve.P384(), curve.P521(), curve.Secp256k1()} {
		if size := coordinateSizes[c]; n == size+1 || n == 2*size+1 {
			names = append(names, c.String())
		}
	}
	if n == xOnlySize {
		names = []string{"Ed25519", "X25519"}
	}
	if names == nil {
		return ""
	}
	return "; name the curve if it is " + strings.Join(names, " or ")
}
