// Package random is crypto/rand, for the few bytes that each item of a batch draws.
package random

import (
	"crypto/rand"
	"sync"
)

// store holds bytes from crypto/rand that nobody has been given. In a browser each read of that is a
// call into JavaScript, which should not happen for every item.
var store struct {
	sync.Mutex
	bytes  [32 << 10]byte
	unused []byte
}

// Read fills dst with bytes of crypto/rand, and keeps no copy of them.
func Read(dst []byte) {
	store.Lock()
	defer store.Unlock()
	for len(dst) > 0 {
		if len(store.unused) == 0 {
			store.unused = store.bytes[:]
			_, _ = rand.Read(store.unused) // it never fails
		}
		n := copy(dst, store.unused)
		clear(store.unused[:n])
		dst, store.unused = dst[n:], store.unused[n:]
	}
}
