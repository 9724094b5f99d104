package testenv

import (
	"fmt"
	"strings"
)

// Generator writes a kernel's generated code.
type Generator func() (string, error)

// Rounding returns code for the unit f32 in which every sum is rounded one way, by "floor" or "ceil",
// as WGSL allows. Beyond what it allows, every column starts so many grains too high.
func (g Generator) Rounding(way string, extraGrains int) Generator {
	const functions = `
		const GRAIN = f32(1u << GRAIN_BITS);
		fn rounded(c: Column, product: f32, low: i32) -> Column { return Column(c.rough + %s(product / GRAIN) * GRAIN, c.low + low); }
		fn add_rounded(c: Column, a: Factor, b: Factor) -> Column { return rounded(c, a.value * b.value, a.low * b.low); }
		fn sub_rounded(c: Column, a: Factor, b: Factor) -> Column { return rounded(c, -a.value * b.value, -a.low * b.low); }
		fn raised(word: i32) -> Column { return Column(MARK + %d * GRAIN, word); }`
	calls := strings.NewReplacer("add_product(", "add_rounded(", "sub_product(", "sub_rounded(", "column_of(", "raised(")
	return func() (string, error) {
		text, err := g()
		return calls.Replace(text) + fmt.Sprintf(functions, way, extraGrains), err
	}
}
