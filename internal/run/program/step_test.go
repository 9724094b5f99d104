package program

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

var example = kernel.New(kernel.Recipe{Name: "example", File: "test", Text: `
//! operand x
//! slot place
//! mode quick
//! argument count
fn run() { f(operand_x(), slot_place(), mode_quick(), argument_count()); }`})

func TestStepsAreBoundByName(t *testing.T) {
	p := new(Program)
	x, place := p.Scratch(1), p.Slot(3)
	p.Add(Step{Kernel: example, Arguments: Arguments{"count": 7, "quick": 1}}, Operands{"place": place, "x": x})
	require.NoError(t, p.Err())
	assert.Equal(t, [][]Operand{{x, place}}, p.Steps[0].Parts)
	assert.Equal(t, []uint32{1, 7}, p.Steps[0].Values)
	assert.Equal(t, "example parts=1 quick=1", p.Steps[0].Path, "modes count, and other arguments do not")
}

func TestMismatchedStepsRefuseTheProgram(t *testing.T) {
	operands, arguments := Operands{"x": Num{}, "place": Slot{}}, Arguments{"count": 7, "quick": 1}
	for cause, given := range map[string]struct {
		parts     []Operands
		arguments Arguments
	}{
		"the operand x is declared but not given":      {[]Operands{operands, {"place": Slot{}}}, arguments},
		"the slot place is declared but not given":     {[]Operands{{"x": Num{}, "place": Num{}}}, arguments},
		"the operand y is given but not declared":      {[]Operands{{"x": Num{}, "y": Num{}, "place": Slot{}}}, arguments},
		"the mode quick is declared but not given":     {[]Operands{operands}, Arguments{"count": 7}},
		"the argument ninth is given but not declared": {[]Operands{operands}, Arguments{"count": 7, "quick": 1, "ninth": 9}},
		"with slots cannot have two parts":             {[]Operands{operands, operands}, arguments},
		"cannot have 3 parts":                          {[]Operands{operands, operands, operands}, arguments},
		"cannot have 0 parts":                          {nil, arguments},
	} {
		p := new(Program)
		p.Add(Step{Kernel: example, Arguments: given.arguments}, given.parts...)
		assert.ErrorContains(t, p.Err(), cause)
	}
}

func TestFailuresGetABitEachWhileThereAreAny(t *testing.T) {
	p, first := new(Program), errors.New("first")
	assert.Equal(t, []int{1, 2, 1}, []int{p.Failure(first), p.Failure(ErrFault), p.Failure(first)})
	for i := 2; i < 15; i++ {
		p.Failure(fmt.Errorf("number %d", i))
	}
	require.NoError(t, p.Err())
	p.Failure(errors.New("one too many"))
	assert.ErrorContains(t, p.Err(), "16 kinds of failure")
}
