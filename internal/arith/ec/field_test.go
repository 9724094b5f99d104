package ec_test

import (
	"strings"
	"testing"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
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
