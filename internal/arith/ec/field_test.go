package ec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// TestFieldAtItsBounds drives every generated function with the limbs that random points never reach.
func TestFieldAtItsBounds(t *testing.T) {
	for _, get := range ec.All {
		for _, kind := range []string{"field", "order", "field as on a GPU", "order as on a GPU"} {
			target := Target(t)
			if strings.HasSuffix(kind, "as on a GPU") {
				if target.Software = false; get() != ec.P224() && get() != ec.P256() {
					continue
				}
			}
			t.Run(get().Name+" "+kind, func(t *testing.T) {
				t.Parallel()
				f := get().BaseField(target)
				if strings.HasPrefix(kind, "order") {
					f = get().ScalarField(target)
				}
				f.Compact = get() == ec.P256()
				CheckField(t, f)
			})
		}
	}
}

// P-224 has the coarsest grain, secp256k1 a slight product that takes half of the room, and P-384's
// order the most products.
func TestShadowedFieldsSurviveTheWorstRounding(t *testing.T) {
	target := Target(t)
	if target.Wide {
		t.Skip("this arithmetic has no f32 shadows")
	}
	onGPU := target
	onGPU.Software = false
	for name, f := range map[string]limb.Field{
		"P-224":                 ec.P224().BaseField(target),
		"P-256":                 ec.P256().BaseField(target),
		"secp256k1":             ec.Secp256k1().BaseField(target),
		"secp256k1 as on a GPU": ec.Secp256k1().BaseField(onGPU),
		"P-384 order":           ec.P384().ScalarField(target),
	} {
		for _, way := range []string{"floor", "ceil"} {
			t.Run(name+" "+way, func(t *testing.T) {
				t.Parallel()
				require.Equal(t, limb.F32, f.Unit)
				CheckFieldCode(t, f, Generator(func() (string, error) { return f.Generate(nil) }).Rounding(way, 0))
			})
		}
	}
}
