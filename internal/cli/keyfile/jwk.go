package keyfile

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
)

// jwk is the members of a JSON Web Key that make the key. Its alg, use and certificates are left out.
type jwk struct {
	Kty string `json:"kty"`
	Crv string `json:"crv,omitempty"`
	X   string `json:"x,omitempty"`
	Y   string `json:"y,omitempty"`
	D   string `json:"d,omitempty"`
	N   string `json:"n,omitempty"`
	E   string `json:"e,omitempty"`
	P   string `json:"p,omitempty"`
	Q   string `json:"q,omitempty"`
}

// parseJWK parses a JSON Web Key (RFC 7517), or a set of one.
func parseJWK(text []byte) (*Key, error) {
	var file struct {
		jwk
		Oth  []any `json:"oth"` // further primes
		Keys []json.RawMessage
	}
	switch err := json.Unmarshal(text, &file); {
	case err != nil:
		return nil, errors.New("the file begins as a JWK does, but is not one JSON object with strings as a key's members")
	case file.Kty == "" && file.Keys == nil:
		return nil, errors.New("the file is JSON, but no JWK: it has neither kty nor keys")
	case file.Kty == "" && len(file.Keys) != 1:
		return nil, fmt.Errorf("the JWK Set has %d keys; keep one", len(file.Keys))
	case file.Kty == "":
		file.Oth = nil
		if json.Unmarshal(file.Keys[0], &file) != nil {
			return nil, errMalformed
		}
	}
	k := file.jwk
	for _, number := range []*string{&k.X, &k.Y, &k.D, &k.N, &k.E, &k.P, &k.Q} {
		*number = strings.TrimRight(*number, "=") // which some writers leave in
	}
	// The library's checks of a key take cubic time.
	if longest := base64.RawURLEncoding.EncodedLen(modexp.MaxBits/8 + 1); max(len(k.N), len(k.D), len(k.P), len(k.Q)) > longest {
		return nil, fmt.Errorf("the key is longer than %d bits", modexp.MaxBits)
	}
	var withheld error
	switch {
	case k.Kty == "oct":
		return nil, errors.New("the JWK is a symmetric key")
	case k.Crv == "secp256k1" || k.Crv == string(X25519):
		return k.onCurveUnknownToJOSE()
	case k.Kty != "RSA" && !slices.Contains([]string{"P-256", "P-384", "P-521", string(Ed25519)}, k.Crv):
		return nil, fmt.Errorf("the JWK's type (%.20q, curve %.20q) is not supported", k.Kty, k.Crv)
	case k.Kty == "RSA" && len(file.Oth) > 0:
		withheld, k.D = errManyPrimes, ""
	case k.Kty == "RSA" && k.D != "" && (k.P == "" || k.Q == ""):
		withheld, k.D = errNoPrimes, ""
	}
	plain, _ := json.Marshal(k) // strings always have a JSON form
	defer clear(plain)
	var parsed jose.JSONWebKey
	if parsed.UnmarshalJSON(plain) != nil { // its errors may quote the key
		return nil, errors.New("the JWK's numbers are malformed, or do not belong together")
	}
	key, err := convert(parsed.Key)
	if err == nil {
		key.Withheld = withheld
	}
	return key, err
}

// onCurveUnknownToJOSE reads a key on secp256k1 (RFC 8812) or for X25519 (RFC 8037).
func (k jwk) onCurveUnknownToJOSE() (*Key, error) {
	x, errX := base64.RawURLEncoding.DecodeString(k.X)
	y, errY := base64.RawURLEncoding.DecodeString(k.Y)
	d, errD := base64.RawURLEncoding.DecodeString(k.D)
	const size = 32 // of every number, on both curves
	if errors.Join(errX, errY, errD) != nil || len(x) != size || len(d) != 0 && len(d) != size {
		return nil, errMalformed
	}
	key := &Key{Curve25519: X25519, Point: x}
	if k.Crv != string(X25519) {
		key = &Key{Curve: curve.Secp256k1(), Point: slices.Concat([]byte{ec.Uncompressed}, x, y)}
	}
	if len(d) > 0 {
		key.Private, key.Scalar = true, d
	}
	return key, nil
}
