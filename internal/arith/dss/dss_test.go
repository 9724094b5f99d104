package dss

import (
	"crypto/elliptic"
	"encoding/asn1"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzParse holds the parser to encoding/asn1: it accepts exactly the encodings that that gives.
func FuzzParse(f *testing.F) {
	n := elliptic.P521().Params().N
	order := Order(n.Bytes())
	type signature struct{ R, S *big.Int }
	for _, r := range []*big.Int{big.NewInt(0), big.NewInt(127), big.NewInt(128), big.NewInt(-1), new(big.Int).Rsh(n, 1), n} {
		seed, _ := asn1.Marshal(signature{r, r})
		f.Add(seed)
	}
	for _, x := range []string{"", "\x00\x00", "\x00\x7f", "\x00\x80", "\x00\x00\x80", "\x01\x00", "\x7f\xff", "\x80", "\xff\x7f", "\xff\x80"} {
		awkward, one := append([]byte{2, byte(len(x))}, x...), []byte{2, 1, 1}
		header := []byte{0x30, byte(len(awkward) + len(one))}
		f.Add(slices.Concat(header, awkward, one))
		f.Add(slices.Concat(header, one, awkward))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want signature
		_, err := asn1.Unmarshal(data, &want)
		again, _ := asn1.Marshal(want)
		inRange := func(x *big.Int) bool { return x.Sign() > 0 && x.Cmp(n) < 0 }
		r, s, ok := order.Parse(data, false)
		require.Equal(t, err == nil && string(again) == string(data) && inRange(want.R) && inRange(want.S), ok)
		if out := make([]byte, order.SignatureSize(false)); ok {
			require.Equal(t, data, out[:order.Encode(out, r, s, false)])
		}
	})
}
