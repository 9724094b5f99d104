// Package testvectors holds pkgpu's own known-answer files, and exports nothing.
//
// A file that is named for a command is input for `demo COMMAND`, run in this folder, and each row has
// the expected output as its id. Those named for a scheme, and sums.jsonl, have the columns that their
// tests read. The keys are public: never use one for anything. The answers come from math/big, Go's
// crypto packages, OpenSSL, dcrd and btcec, never from pkgpu.
package testvectors

//go:generate go run ./generate
