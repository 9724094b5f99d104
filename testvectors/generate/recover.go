package main

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/asn1"
	"encoding/hex"
	"fmt"
	"math/big"
	"math/rand/v2"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	dcrd "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
)

// The cases of key recovery, of the sums of points, and of BIP-340.

// curveCases makes them for one curve, with a random source of its own.
type curveCases struct {
	elliptic.Curve
	source *rand.ChaCha8
}

func (c curveCases) bytes(n int) []byte {
	data := make([]byte, n)
	must(c.source.Read(data))
	return data
}

func (c curveCases) scalar() []byte {
	k := new(big.Int).SetBytes(c.bytes(80))
	return k.Mod(k, c.Params().N).FillBytes(make([]byte, (c.Params().BitSize+7)/8))
}

func (c curveCases) hex(x *big.Int) string { return fixed(x, c.Params().BitSize) }

func (c curveCases) point(x, y *big.Int) string { return "04" + c.hex(x) + c.hex(y) }

// recoverable returns the signature of RFC 6979, with a low s and its recovery id.
func (c curveCases) recoverable(d, digest []byte) string {
	if c.Params().Name == "secp256k1" {
		sig := dcrd.SignCompact(secp256k1.PrivKeyFromBytes(d), digest, false)
		return fmt.Sprintf("%x%02x", sig[1:], sig[0]-27)
	}
	var sig struct{ R, S *big.Int }
	n := c.Params().N
	must(asn1.Unmarshal(must(must(ecdsa.ParseRawPrivateKey(c.Curve, d)).Sign(nil, digest, crypto.SHA256)), &sig))
	if other := new(big.Int).Sub(n, sig.S); other.Cmp(sig.S) < 0 {
		sig.S = other
	}
	k := new(big.Int).Mul(sig.R, new(big.Int).SetBytes(d)) // k = (e + r·d)/s
	k.Add(k, new(big.Int).SetBytes(digest[:min(len(d), len(digest))])).Mul(k, new(big.Int).ModInverse(sig.S, n))
	_, y := c.ScalarBaseMult(k.Mod(k, n).Bytes())
	return fmt.Sprintf("%s%s%02x", c.hex(sig.R), c.hex(sig.S), y.Bit(0))
}

func (c curveCases) recoveries() (rows []row) {
	for _, text := range []string{"", "abc", "naïve"} {
		d, digest := c.scalar(), sha256.Sum256([]byte(text))
		rows = append(rows, row{"curve": c.Params().Name, "d": hex.EncodeToString(d), "text": text, "sig": c.recoverable(d, digest[:]), "id": c.point(c.ScalarBaseMult(d))})
	}
	return rows
}

// everyRecoveryID has no private key, since none is known for ids 2 and 3. Both 2 and n + 2 are the x of a point.
func (c curveCases) everyRecoveryID() (rows []row) {
	digest, rs := sha256.Sum256([]byte("abc")), append(big.NewInt(2).FillBytes(make([]byte, 32)), c.scalar()...)
	for id := range byte(4) {
		key, _, err := dcrd.RecoverCompact(append([]byte{27 + id}, rs...), digest[:])
		public := hex.EncodeToString(must(key, err).SerializeUncompressed())
		rows = append(rows, row{"curve": "secp256k1", "text": "abc", "sig": fmt.Sprintf("%x%02x", rs, 27+id), "id": public})
	}
	return rows
}

// sums has p = a·G, q = b·point, and their sum. In the second case p and q are equal.
func (c curveCases) sums() (rows []row) {
	d, b := c.scalar(), c.scalar()
	bd := new(big.Int).Mul(new(big.Int).SetBytes(b), new(big.Int).SetBytes(d))
	x, y := c.ScalarBaseMult(d)
	qx, qy := c.ScalarMult(x, y, b)
	for _, a := range [][]byte{c.scalar(), bd.Mod(bd, c.Params().N).Bytes()} {
		px, py := c.ScalarBaseMult(a)
		rows = append(rows, row{"curve": c.Params().Name, "a": hex.EncodeToString(a), "b": hex.EncodeToString(b), "point": c.point(x, y),
			"p": c.point(px, py), "q": c.point(qx, qy), "id": c.point(c.Add(px, py, qx, qy))})
	}
	return rows
}

// schnorrSignatures has only messages of 32 bytes, since btcec takes no others.
func (c curveCases) schnorrSignatures() (rows []row) {
	for range 8 {
		d, aux, message := c.scalar(), c.bytes(32), c.bytes(32)
		private, public := btcec.PrivKeyFromBytes(d)
		sig := must(schnorr.Sign(private, message, schnorr.CustomNonce([32]byte(aux))))
		rows = append(rows, row{"d": hex.EncodeToString(d), "aux": hex.EncodeToString(aux), "msg": hex.EncodeToString(message),
			"pub": hex.EncodeToString(schnorr.SerializePubKey(public)), "sig": hex.EncodeToString(sig.Serialize())})
	}
	return rows
}

func writeRecoveriesSumsAndSchnorr() {
	source := rand.NewChaCha8(sha256.Sum256([]byte("recover")))
	koblitz := curveCases{secp256k1.S256(), source} //nolint:staticcheck // the interface that all five curves have
	var recoveries, sums []row
	for _, c := range []curveCases{{elliptic.P224(), source}, {elliptic.P256(), source}, {elliptic.P384(), source}, {elliptic.P521(), source}, koblitz} {
		recoveries, sums = append(recoveries, c.recoveries()...), append(sums, c.sums()...)
	}
	write("recover", append(recoveries, koblitz.everyRecoveryID()...))
	write("sums", sums)
	write("schnorr", koblitz.schnorrSignatures())
}
