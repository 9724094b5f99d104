//go:build !js

// Package random is crypto/rand, for the few bytes that each item of a batch draws.
package random

import "crypto/rand"

// Read fills dst from crypto/rand, which never fails.
func Read(dst []byte) { _, _ = rand.Read(dst) }
