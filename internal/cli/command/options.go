package command

import (
	"cmp"
	"crypto"
	"errors"
	"fmt"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/rsa"
)

// How the flags and a key make the options of a signature.

// schemeFor returns the scheme that the flags make of a key's own.
func (f Flags) schemeFor(own scheme) scheme {
	if f.Schnorr && own == schemeECDSA {
		return schemeSchnorr
	}
	return own
}

// checkSignatureFlags fails if the flags are at odds with each other.
func (f Flags) checkSignatureFlags() error {
	switch {
	case f.PSS && f.Deterministic:
		return errors.New("a PSS signature has a random salt, so --pss cannot be --deterministic")
	case f.Schnorr && (f.P1363 || f.LowS || f.Recoverable):
		return errors.New("a BIP-340 signature has one form, so --schnorr takes no --p1363, --low-s or --recoverable")
	}
	return nil
}

func (f Flags) checkSigningKey(k *key) error { return cmp.Or(k.checkPrivate(), f.checkKeyType(k)) }

// checkKeyType fails if a flag does not apply to the key, rather than ignore the flag.
func (f Flags) checkKeyType(k *key) error {
	switch {
	case k.PSS != nil && f.Deterministic:
		return errors.New("the key is for PSS alone, which has a random salt and cannot be --deterministic")
	case f.MGF1Hash != "" && !f.PSS && k.PSS == nil && k.RSA != nil:
		return errors.New("--mgf1-hash needs --pss")
	}
	return f.checkScheme(k.scheme(), k.curve(), k.Kind())
}

// checkScheme is that for any key of a kind.
func (f Flags) checkScheme(s scheme, c Curve, kind string) error {
	var flag, suits string
	switch {
	case s == noScheme:
		return errors.New("an X25519 key is for ecdh, and has no signatures; Ed25519 has")
	case f.PSS && s != schemeRSA:
		flag, suits = "--pss", "RSA"
	case f.MGF1Hash != "" && s != schemeRSA:
		flag, suits = "--mgf1-hash", "RSA"
	case f.P1363 && s != schemeECDSA && s != schemeDSA:
		flag, suits = "--p1363", "ECDSA and DSA"
	case f.LowS && s != schemeECDSA:
		flag, suits = "--low-s", "ECDSA"
	case f.Recoverable && s != schemeECDSA:
		flag, suits = "--recoverable", "ECDSA"
	case f.Schnorr && c.sec1 != curve.Secp256k1():
		flag, suits = "--schnorr", "secp256k1"
	case f.ZIP215 && s != schemeEd25519:
		flag, suits = "--zip215", "Ed25519"
	default:
		return nil
	}
	return fmt.Errorf("%s is for %s keys, and this one is %s", flag, suits, kind)
}

// anySalt stands for the length of a salt that is found in the signature.
const anySalt = -1

// pssFor returns the parameters of PSS, if that is an item's padding. They are the key's own if it has
// any. Otherwise a salt is as long as the digest, or as fits a small key, and may be verified at any length.
func (f Flags) pssFor(it *item, mgf1 crypto.Hash, signing bool) pss {
	if it.scheme != schemeRSA {
		return pss{}
	}
	hash, own := it.hash.forOptions(), it.key.PSS
	switch {
	case own == nil && !f.PSS:
		return pss{}
	case own != nil && own.Hash != 0:
		return pss{mgf1: own.MGF1Hash, saltLength: int32(min(own.SaltLength, it.key.RSA.Size()))}
	case !signing:
		return pss{mgf1: cmp.Or(mgf1, hash), saltLength: anySalt}
	}
	emLength := (it.key.RSA.N.BitLen() - 1 + 7) / 8 // RFC 8017, section 9.1.1, step 3
	return pss{mgf1: cmp.Or(mgf1, hash), saltLength: int32(min(hash.Size(), emLength-hash.Size()-2))}
}

func (f Flags) signerOpts(s shape) crypto.SignerOpts {
	hash := s.hash.forOptions()
	switch {
	case s.scheme == schemeECDSA:
		return &curve.Options{Hash: hash, P1363: f.P1363, Deterministic: f.Deterministic, LowS: f.LowS, Recoverable: f.Recoverable}
	case s.scheme == schemeDSA:
		return &dsa.Options{Hash: hash, P1363: f.P1363, Deterministic: f.Deterministic}
	case s.pss != pss{}:
		return &rsa.PSSParameters{Hash: hash, MGFHash: s.pss.mgf1, SaltLength: max(int(s.pss.saltLength), 0), NoSalt: s.pss.saltLength == 0}
	}
	return hash // PKCS #1 v1.5
}
