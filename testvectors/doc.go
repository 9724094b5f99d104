// Package testvectors holds pkgpu's own known-answer files, and exports nothing.
//
// Each COMMAND.jsonl is input for `demo COMMAND`, run in this folder, and each row has the
// expected output as its id. The keys are OpenSSL's, and public: never use one for anything.
// The answers come from math/big, Go's crypto packages and OpenSSL, never from pkgpu.
package testvectors

//go:generate go run ./generate
