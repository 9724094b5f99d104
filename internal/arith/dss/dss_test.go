package dss

import (
	"crypto/elliptic"
	"encoding/asn1"
	"math/big"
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
