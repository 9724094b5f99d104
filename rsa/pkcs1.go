package rsa

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"encoding/asn1"
	"fmt"
	"slices"

	"golang.org/x/crypto/cryptobyte"
	tag "golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// pkcs1 is EMSA-PKCS1-v1_5, with the steps of RFC 8017, section 9.2:
//
//	EM = 00 01 ‖ ff…ff ‖ 00 ‖ T,    T = prefix ‖ digest
type pkcs1 struct {
	prefix     []byte // the DigestInfo, up to the digest's own bytes
	digestSize int    // 0 if digests may have any length
}

func nistHash(arc int) asn1.ObjectIdentifier {
	return asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 2, arc}
}

var hashOIDs = map[crypto.Hash]asn1.ObjectIdentifier{
	crypto.SHA1:   {1, 3, 14, 3, 2, 26},
	crypto.SHA256: nistHash(1), crypto.SHA384: nistHash(2), crypto.SHA512: nistHash(3), crypto.SHA224: nistHash(4),
	crypto.SHA512_224: nistHash(5), crypto.SHA512_256: nistHash(6),
	crypto.SHA3_224: nistHash(7), crypto.SHA3_256: nistHash(8), crypto.SHA3_384: nistHash(9), crypto.SHA3_512: nistHash(10),
}

func newPKCS1(h crypto.Hash) (pkcs1, error) {
	switch h { // these two are signed as they are
	case 0:
		return pkcs1{}, nil
	case crypto.MD5SHA1:
		return pkcs1{digestSize: h.Size()}, nil
	}
	oid, known := hashOIDs[h]
	if !known {
		return pkcs1{}, fmt.Errorf("the hash %v is not supported", h)
	}
	// Step 2: DigestInfo ::= SEQUENCE { SEQUENCE { OID, NULL }, OCTET STRING }
	var info cryptobyte.Builder
	info.AddASN1(tag.SEQUENCE, func(b *cryptobyte.Builder) {
		b.AddASN1(tag.SEQUENCE, func(b *cryptobyte.Builder) {
			b.AddASN1ObjectIdentifier(oid)
			b.AddASN1NULL()
		})
		b.AddASN1OctetString(make([]byte, h.Size()))
	})
	der, err := info.Bytes()
	return pkcs1{prefix: der[:len(der)-h.Size()], digestSize: h.Size()}, err
}

// leastPKCS1Padding is 00 01, eight times ff, and 00.
const leastPKCS1Padding = 11

var ones = bytes.Repeat([]byte{0xff}, modexp.MaxBits/8)

func (p pkcs1) encode(em []byte, _, _ int, digest []byte) error {
	t := len(em) - len(p.prefix) - len(digest) // where T starts
	if t < leastPKCS1Padding {                 // step 3
		return rsa.ErrMessageTooLong
	}
	em[1] = 1
	copy(em[2:t-1], ones)  // step 4: PS
	copy(em[t:], p.prefix) // step 5
	copy(em[t+len(p.prefix):], digest)
	return nil
}

// matches compares every byte with the one encoding that is right, and parses nothing (section
// 8.2.2, steps 3 and 4).
func (p pkcs1) matches(em []byte, _ int, digest []byte) bool {
	t := len(em) - len(p.prefix) - len(digest)
	if t < leastPKCS1Padding {
		return false
	}
	padded := em[0] == 0 && em[1] == 1 && bytes.Equal(em[2:t-1], ones[:t-3]) && em[t-1] == 0
	return padded && bytes.HasPrefix(em[t:], p.prefix) && bytes.HasSuffix(em, digest)
}

var pkcs1Kernel = kernel.New(kernel.Recipe{Name: "pkcs1", File: "rsa/pkcs1"})

// matcher leaves digests of any length to the host. Even the smallest key has room for any other T.
func (p pkcs1) matcher() matcher {
	if p.digestSize == 0 {
		return noMatcher
	}
	return pkcs1Matcher
}

func (p pkcs1) requireMatch(b *words.Builder, em, modulus program.Num, digest func(i int) []byte) {
	const passes = 2
	t := slices.Concat(p.prefix, make([]byte, p.digestSize))
	b.Add(program.Step{Kernel: pkcs1Kernel, Arguments: program.Arguments{"t_bytes": len(t), "mismatch": b.Failure(rsa.ErrVerification)},
		Cost: passes * words.PassCost * em.Words},
		program.Operands{"em": em, "modulus": modulus, "prefix": b.Constant(t), "digest": b.Number(program.Values{At: digest, Size: p.digestSize})})
}
