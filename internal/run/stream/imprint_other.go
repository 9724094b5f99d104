//go:build !amd64 || purego

package stream

func imprintInBulk(int, []byte) (sum uint32, done int) { return 0, 0 }
