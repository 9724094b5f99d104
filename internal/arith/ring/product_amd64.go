//go:build !purego

package ring

import "golang.org/x/sys/cpu"

var hasADX = cpu.X86.HasADX && cpu.X86.HasBMI2

// addProductInAssembly is addProductInGo in half the instructions, since Go's compiler keeps only one
// chain of carries. On a processor without ADX it calls that function.
//
//go:noescape
func addProductInAssembly(z, x words, y uint) (carry uint)

func addProduct(z, x words, y uint) (carry uint) { return addProductInAssembly(z, x[:len(z)], y) }
