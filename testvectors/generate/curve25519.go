package main

import (
	"bytes"
	"crypto"
	"crypto/ecdh"
	"crypto/ed25519"
	"encoding/hex"
	"math/rand/v2"
	"slices"
)

// writeCurve25519 writes the files of X25519 and Ed25519, from crypto/ecdh and crypto/ed25519.
func writeCurve25519() {
	source := rand.NewChaCha8([32]byte{25, 5, 19})
	draw := func(n int) []byte {
		data := make([]byte, n)
		must(source.Read(data))
		return data
	}
	write("x25519", x25519Rows(draw))
	write("ed25519", ed25519Rows(draw))
}

// besideP returns 2^255 - 19 + offset, in little-endian bytes.
func besideP(offset int) []byte {
	return slices.Concat([]byte{byte(0x100 - 19 + offset)}, bytes.Repeat([]byte{0xff}, 30), []byte{0x7f})
}

// x25519Rows has the shared secret as each id, which is empty if the peer must be refused.
func x25519Rows(draw func(n int) []byte) (rows []row) {
	for _, peer := range [][]byte{draw(32), draw(32), draw(32), draw(32), bytes.Repeat([]byte{0xff}, 32), besideP(9), besideP(-1), make([]byte, 32)} {
		key := must(ecdh.X25519().NewPrivateKey(draw(32)))
		secret, _ := key.ECDH(must(ecdh.X25519().NewPublicKey(peer)))
		rows = append(rows, row{"curve": "X25519", "d": hex.EncodeToString(key.Bytes()), "pub": hex.EncodeToString(key.PublicKey().Bytes()),
			"peer": hex.EncodeToString(peer), "id": hex.EncodeToString(secret)})
	}
	return rows
}

// ed25519Rows has the verdict as each id. A row with a seed also says what signing gives.
func ed25519Rows(draw func(n int) []byte) (rows []row) {
	add := func(public, message, sig []byte, opts ed25519.Options) row {
		rows = append(rows, row{"curve": "Ed25519", "pub": hex.EncodeToString(public), "msg": hex.EncodeToString(message), "sig": hex.EncodeToString(sig),
			"context": opts.Context, "prehashed": opts.Hash != 0, "id": ed25519.VerifyWithOptions(public, message, sig, &opts) == nil})
		return rows[len(rows)-1]
	}
	sign := func(length int, opts ed25519.Options) (public, message, sig []byte) {
		key, message := ed25519.NewKeyFromSeed(draw(32)), draw(length)
		sig = must(key.Sign(nil, message, &opts))
		add(key[32:], message, sig, opts)["seed"] = hex.EncodeToString(key.Seed())
		return key[32:], message, sig
	}
	for _, length := range []int{0, 47, 48, 79, 80, 513} {
		sign(length, ed25519.Options{})
	}
	sign(64, ed25519.Options{Hash: crypto.SHA512})
	sign(64, ed25519.Options{Hash: crypto.SHA512, Context: "pkgpu"})
	public, message, sig := sign(5, ed25519.Options{Context: "pkgpu"})
	add(public, message, sig, ed25519.Options{})

	// With the identity for A and for R, S = 0 is valid and S = L is not. Only A may be unreduced.
	identity, zero := append([]byte{1}, make([]byte, 31)...), make([]byte, 32)
	order := must(hex.DecodeString("edd3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010"))
	for _, c := range [][3][]byte{{identity, identity, zero}, {identity, identity, order}, {besideP(1), identity, zero}, {identity, besideP(1), zero}} {
		add(c[0], message, slices.Concat(c[1], c[2]), ed25519.Options{})
	}
	return rows
}
