// Package command turns rows of input into batches, and their results into JSON Lines.
package command

import (
	"context"
	"crypto"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// Flags are a command's settings. The strings supply the column of their name.
type Flags struct {
	Key, Hash, Mod, Exp, Curve           string
	PSS, P1363, Deterministic, LowS, Raw bool
}

// Command is one operation on rows.
type Command struct {
	Columns rows.Columns
	output  string // the JSON member that holds the result
	// parse fills in an item from its row. It runs on many goroutines at once.
	parse func(row *rows.Row, it *item, s *scratch) error
	// run computes items of one shape, in one call of the library.
	run func(ctx context.Context, s shape, items []*item, out *device.Batch) error
}

// item is a row on its way through a command.
type item struct {
	shape
	key      *key
	operands [maxOperands][]byte // each command names the indices that it uses
	result   []byte
	err      error
}

// maxOperands is that of modexp: a base, an exponent and a modulus.
const maxOperands = 3

// shape is what items must share to go in one call.
type shape struct {
	hash      crypto.Hash
	curve     *curve.Curve
	sharedKey *key // set if the call takes one key for all items
	scheme    scheme
	varTime   bool
}

// scheme is what the type of a key picks.
type scheme uint8

const (
	noScheme scheme = iota // the command takes no key
	schemeRSA
	schemeDSA
	schemeECDSA
)
