//go:build !amd64 || purego

package ring

func addProduct(z, x words, y uint) (carry uint) { return addProductInGo(z, x, y) }
