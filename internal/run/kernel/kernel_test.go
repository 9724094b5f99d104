package kernel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSourceHasImportsFirstAndOnce(t *testing.T) {
	const text = `//! import words/accumulate
//! import $product
//! constant SIZE
//! operand x: any number
//! slot place
//! argument count
//! mode quick
fn run() {
    for (var i = 0u; i < SIZE; i++) { // unroll
        f(operand_x(), slot_place(), argument_count(), mode_quick(), i);
    }
}`
	k := New(Recipe{Name: "example", File: "test", Text: text, Constants: Constants{"SIZE": 2}, Choices: Choices{"product": "words/product_wide"}})
	source, err := k.Source()
	require.NoError(t, err)
	var files []string
	for line := range strings.Lines(source) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "// ---- wgsl/"); ok {
			files = append(files, name)
		}
	}
	assert.Equal(t, []string{"stream/prelude.wgsl", "words/product_wide.wgsl", "words/accumulate.wgsl", "test.wgsl"}, files)
	for _, want := range []string{
		"const SIZE = 2u;", "const OPERANDS = 2u;", "{ const i = 1u;",
		"fn operand_x() -> Num { return nth_operand(0u); }", "fn slot_place() -> Slot { return nth_slot(1u); }",
		"fn argument_count() -> u32 { return dispatch.arguments[0].x; }", "fn mode_quick() -> u32 { return dispatch.arguments[0].y; }",
	} {
		assert.Contains(t, source, want)
	}
}

// declaring returns a file that declares and uses n parameters of a kind.
func declaring(kind Kind, n int) (text string) {
	for i := range n {
		text += fmt.Sprintf("//! %[1]s p%[2]d\nconst c%[2]d = %[1]s_p%[2]d();\n", kind, i)
	}
	return text
}

func TestMismatchesAreRefused(t *testing.T) {
	generate := func() (string, error) { return "", nil }
	for cause, r := range map[string]Recipe{
		"the constant SIZE is declared but not given":  {Text: "//! constant SIZE\nconst x = SIZE;"},
		"the constant SIZE is given but not declared":  {Text: "const x = SIZE;", Constants: Constants{"SIZE": 1}},
		"SIZE is declared but not used":                {Text: "//! constant SIZE\n// SIZE", Constants: Constants{"SIZE": 1}},
		"operand_x is used but not declared":           {Text: "const x = operand_x();"},
		"mode_x is used but not declared":              {Text: "//! argument x\nconst x = argument_x() + mode_x();"},
		"operand_x is declared but not used":           {Text: "//! operand x"},
		"declares the operand x a second time":         {Text: "//! import words/compare\n//! operand x\nconst y = operand_x();"},
		"the choice product is declared but not given": {Text: "//! import words/accumulate"},
		"the choice product is given but not declared": {Text: "//", Choices: Choices{"product": "words/product_wide"}},
		"imports generated code, but there is none":    {Text: "//! import generated"},
		"imports no generated code":                    {Text: "//", Generate: generate},
		"does not exist":                               {Text: "//! import words/missing"},
		`unknown declaration "operands"`:               {Text: "//! operands x"},
		"malformed declaration":                        {Text: "//! operand x y"},
		"9 arguments are declared":                     {Text: declaring(Argument, MostArguments+1)},
		"14 operands are declared":                     {Text: declaring(Operand, MostOperands+1)},
	} {
		r.Name, r.File = "example", "test"
		_, err := New(r).Source()
		assert.ErrorContains(t, err, cause)
	}
	_, err := New(Recipe{File: "test", Text: declaring(Argument, MostArguments)}).Source()
	assert.NoError(t, err)
}

func TestGoReadsNumbersFromWGSL(t *testing.T) {
	assert.Equal(t, 0x8000, Constant("stream/seal", "INCOMPLETE"))
	assert.Panics(t, func() { Constant("stream/seal", "MISSING") })
	assert.Panics(t, func() { Constant("power/power", "PRIVATE_TABLE") }, "it is no literal")

	// Ten words, then two that align the arguments' two cells.
	dispatch := StructOf(Prelude, "Dispatch")
	assert.Equal(t, []int{0, 9, 12, 20}, []int{dispatch.Offset("count"), dispatch.Offset("parity"), dispatch.Offset("arguments"), dispatch.Offset("operands")})
	assert.Equal(t, 2+256, StructOf(Prelude, "Tally").Offset("items"))
	assert.Equal(t, 3, StructOf("curve/point", "Jacobian").Len())
	assert.Panics(t, func() { dispatch.Offset("missing") })
}
