package command

import (
	"crypto/rsa"
	"crypto/subtle"
	"slices"

	"github.com/pkgpu/pkgpu/device"
)

// usualOperand bounds the guess at a batch's size, since the first of its values may be the one huge one.
const usualOperand = 256

// gatherBytes makes a batch of one value from each item. A value that all share is marked so,
// since that opens faster paths.
func gatherBytes(items []*item, of func(*item) []byte) *device.Batch {
	first := of(items[0])
	differs := func(it *item) bool { return subtle.ConstantTimeCompare(of(it), first) == 0 }
	if !slices.ContainsFunc(items, differs) {
		return device.Repeat(first, len(items))
	}
	values := new(device.Batch)
	values.Grow(len(items), len(items)*min(len(first), usualOperand))
	for _, it := range items {
		values.Append(of(it))
	}
	return values
}

// operand makes a batch of one operand of each item.
func operand(items []*item, index int) *device.Batch {
	return gatherBytes(items, func(it *item) []byte { return it.operands[index] })
}

// keyBytes makes a batch of a part of each item's key.
func keyBytes(items []*item, of func(*key) []byte) *device.Batch {
	if haveOneKey(items) {
		return device.Repeat(of(items[0].key), len(items))
	}
	return gatherBytes(items, func(it *item) []byte { return of(it.key) })
}

func haveOneKey(items []*item) bool {
	return !slices.ContainsFunc(items, func(it *item) bool { return it.key != items[0].key })
}

// gatherKeys lists one key for all items if they share it, and otherwise one for each.
func gatherKeys[K any](items []*item, of func(*key) K) []K {
	if haveOneKey(items) {
		return []K{of(items[0].key)}
	}
	keys := make([]K, len(items))
	for i, it := range items {
		keys[i] = of(it.key)
	}
	return keys
}

func gatherRSAPublic(items []*item) []*rsa.PublicKey {
	return gatherKeys(items, func(k *key) *rsa.PublicKey { return &k.RSA.PublicKey })
}
