// Package catalog holds the named operations, such as rsa-2048-sign. Each makes distinct random
// inputs, runs from host bytes to host bytes, and checks its results against Go's own packages.
//
// To add an operation, write the function that makes its [Workload] in its scheme's file, and give
// it an entry at the top of that file. A new scheme also joins the list of schemes here.
//
// The package must also suit a browser page, so it draws no charts and starts no programs.
package catalog

import (
	"context"
	"crypto"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
)

var schemes = []scheme{modularScheme, rsaScheme, rsaKeygenScheme, dsaScheme, pointScheme, curveScheme, schnorrScheme, curve25519Scheme, primeScheme}

// scheme lists the operations of one file.
type scheme struct {
	isCurve bool
	// searches is set if an item takes many exponentiations, so that a few fill a GPU.
	searches bool
	// allowsBits says which sizes a name may give. A scheme whose names give none leaves it nil.
	allowsBits func(bits int) bool
	entries    []entry
}

// entry is an operation, in all its sizes or on all its curves.
type entry struct {
	// pattern is a regular expression for the whole name. Its groups "bits" and "curve", if it
	// has them, are passed on in the request.
	pattern string
	prepare prepareFunc
}

type prepareFunc func(ctx context.Context, r request) (*Workload, error)

// request is what an entry makes a workload from.
type request struct {
	name  string
	bits  int
	curve *curve.Curve
	items int
	dev   *device.Device // for inputs that take a public-key operation to make
}

// lastWord returns what follows the name's last hyphen.
func (r request) lastWord() string { return r.name[strings.LastIndex(r.name, "-")+1:] }

// has reports whether a word stands in the name.
func (r request) has(word string) bool { return slices.Contains(strings.Split(r.name, "-"), word) }

// otherHash is the part of a pattern that may name another hash than SHA-256.
const otherHash = "(-sha224|-sha384|-sha512)?"

// hash returns the hash that the name asks for.
func (r request) hash() crypto.Hash {
	for word, h := range map[string]crypto.Hash{"sha224": crypto.SHA224, "sha384": crypto.SHA384, "sha512": crypto.SHA512} {
		if r.has(word) {
			return h
		}
	}
	return crypto.SHA256
}

// Op is a named operation.
type Op struct {
	Name string
	// IsCurve says that the operation takes the curves' methods, and not those of exponentiation.
	IsCurve bool
	// Searches says that an item takes many exponentiations, so that a few fill a GPU.
	Searches bool

	bits  int
	curve *curve.Curve
	entry entry
}

// Parse returns the operation with a name.
func Parse(name string) (Op, error) {
	for _, s := range schemes {
		for _, e := range s.entries {
			if op, ok := s.match(e, name); ok {
				return op, nil
			}
		}
	}
	return Op{}, fmt.Errorf("unknown operation %q; names look like modexp-2048, modexp-1024-each, modexp-1024-vartime, "+
		"rsa-2048-sign, rsa-2048-verify, rsa-2048-keygen, dsa-2048-sign, p224-ecdh, p256-sign, p256-verify, ed25519-sign, x25519-ecdh, "+
		"secp256k1-recover, secp256k1-schnorr-sign and prime-1024-generate", name)
}

// match returns the operation of an entry that has a name, if there is one.
func (s scheme) match(e entry, name string) (Op, bool) {
	pattern := regexp.MustCompile("^(?:" + e.pattern + ")$")
	groups := pattern.FindStringSubmatch(name)
	if groups == nil {
		return Op{}, false
	}
	op := Op{Name: name, IsCurve: s.isCurve, Searches: s.searches, entry: e}
	var err error
	if at := pattern.SubexpIndex("bits"); at >= 0 {
		op.bits, err = strconv.Atoi(groups[at])
		if err != nil || !s.allowsBits(op.bits) {
			return Op{}, false
		}
	}
	if at := pattern.SubexpIndex("curve"); at >= 0 {
		op.curve, err = curve.ByName(groups[at])
	}
	return op, err == nil
}

// Prepare makes the inputs of a batch, on dev where that takes a public-key operation.
func (op Op) Prepare(ctx context.Context, dev *device.Device, items int) (*Workload, error) {
	w, err := op.entry.prepare(ctx, request{name: op.Name, bits: op.bits, curve: op.curve, items: items, dev: dev})
	if err != nil {
		return nil, err
	}
	w.Items = items
	return w, nil
}
