// Package sha2 builds the kernels that import wgsl/sha2/hash.wgsl, for SHA-224, SHA-256, SHA-384 and SHA-512.
package sha2

import (
	"crypto"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// family is the hashes with one compression function.
type family struct {
	file      string
	blockSize int
	blockCost int  // roughly, in instructions
	doubles   bool // it has 64-bit words, and so a form for each arithmetic
}

var (
	family256 = &family{file: "sha2/family256", blockSize: sha256.BlockSize, blockCost: 2000}
	family512 = &family{file: "sha2/family512", blockSize: sha512.BlockSize, blockCost: 6000, doubles: true}

	families = map[crypto.Hash]*family{crypto.SHA224: family256, crypto.SHA256: family256, crypto.SHA384: family512, crypto.SHA512: family512}
)

// Has reports whether kernels can compute the hash h. All else here takes only such a hash.
func Has(h crypto.Hash) bool { return families[h] != nil }

// BlockSize returns the bytes in a block.
func BlockSize(h crypto.Hash) int { return families[h].blockSize }

// BlockCost returns a rough count of the instructions that a block takes.
func BlockCost(h crypto.Hash) int { return families[h].blockCost }

// form tells apart the kernels of one file.
type form struct {
	hash crypto.Hash
	wide bool
}

// Kernels are those of one file, for each hash and arithmetic.
type Kernels map[form]*kernel.Kernel

// NewKernels returns the kernels of a file. Their names are the given one, the hash's, and the arithmetic's where it matters.
func NewKernels(name, file string) Kernels {
	kernels := Kernels{}
	for h, f := range families {
		for _, t := range []program.Target{{Wide: false}, {Wide: true}} {
			r := kernel.Recipe{Name: fmt.Sprintf("%s-sha%d", name, 8*h.Size()), File: file, Choices: kernel.Choices{"family": f.file},
				Constants: kernel.Constants{"BLOCK_WORDS": f.blockSize / 4, "DIGEST_WORDS": h.Size() / 4}}
			if f.doubles {
				r.Name += "-" + t.Arithmetic()
				r.Choices["product"] = words.ProductFile(t)
			}
			kernels[form{h, t.Wide}] = kernel.New(r)
		}
	}
	return kernels
}

// Step returns a step with the hash h, in which a thread hashes about so many blocks.
func (k Kernels) Step(t program.Target, h crypto.Hash, blocks int, arguments program.Arguments) program.Step {
	return program.Step{Kernel: k[form{h, t.Wide}], Arguments: arguments, Table: Table(h), Cost: blocks * BlockCost(h)}
}
