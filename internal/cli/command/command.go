// Package command turns rows of input into batches, and their results into JSON Lines.
package command

import (
	"context"
	"crypto"
	"io"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// Flags are a command's settings. Those in the first line supply the column of their name.
type Flags struct {
	Key, Hash, Mod, Exp, Curve string

	MGF1Hash                             string
	PSS, P1363, Deterministic, LowS, Raw bool
	Schnorr, Recoverable, ZIP215, Base64 bool
	// Manifest says that the rows come from [Manifest], and not from the user.
	Manifest bool
	Keys     keyfile.Reader
}

// Command is one operation on rows.
type Command struct {
	Columns rows.Columns
	// Remark, if set, is told in order what a user should know of rows that failed.
	Remark func(text string)
	// Hashing, if set, hears of the bytes of files that have been read, and of all that are known.
	// It is called on many goroutines.
	Hashing func(done, known int64)
	// Files, if set, stands in for the system's files where a row names a message.
	Files FileSystem

	// parse fills in an item from its row. It runs on many goroutines at once.
	parse func(row *rows.Row, it *item, s *scratch) error
	// wholeFile finishes an item whose scheme signs a file's content, and not its digest.
	wholeFile func(ctx context.Context, it *item, file io.ReadSeeker) error
	// run computes items of one shape, in one call of the library.
	run func(ctx context.Context, s shape, items []*item, out *device.Batch) error
	// answer appends the JSON members for an item that has succeeded.
	answer func(text []byte, it *item) []byte
	// hint, if set, guesses why an item is not valid.
	hint func(it *item) string

	verifies bool // so the outcome is a verdict, and there is no result
	manifest bool // each answer names its file
}

// item is a row on its way through a command.
type item struct {
	shape
	key      *key
	file     string              // that holds the message
	operands [maxOperands][]byte // each command names the indices that it uses
	finished bool                // it needs no call
	result   []byte
	err      error
}

// maxOperands is that of modexp: a base, an exponent and a modulus.
const maxOperands = 3

// shape is what items must share to go in one call.
type shape struct {
	hash      hashName
	curve     Curve
	sharedKey *key // set if the call takes one key for all items
	pss       pss
	scheme    scheme
	varTime   bool
}

// pss is the parameters of PSS. They are all zero for another padding.
type pss struct {
	mgf1       crypto.Hash
	saltLength int32
}

// scheme is what the type of a key picks.
type scheme uint8

const (
	noScheme scheme = iota // the command takes no key, or the key cannot sign
	schemeRSA
	schemeDSA
	schemeECDSA
	schemeEd25519
	schemeSchnorr
)

func (s scheme) String() string {
	return [...]string{"none", "RSA", "DSA", "ECDSA", "Ed25519", "BIP-340"}[s]
}

// signsWholeMessages reports whether the scheme does its own hashing.
func (s scheme) signsWholeMessages() bool { return s == schemeEd25519 || s == schemeSchnorr }
