package x25519_test

import (
	"bytes"
	"context"
	"crypto/ecdh"
	"fmt"

	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A server's one key meets a hundred clients.
func ExampleKey_ECDH() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()
	private, err := ecdh.X25519().GenerateKey(nil)
	check(err)
	server, err := x25519.NewKey(dev, private)
	check(err)

	var clients, publicKeys, ours, theirs device.Batch
	check(x25519.GenerateKeys(ctx, dev, &clients, &publicKeys, 100))
	check(server.ECDH(ctx, &ours, &publicKeys))
	check(x25519.ECDH(ctx, dev, &theirs, &clients, device.Repeat(private.PublicKey().Bytes(), 100)))
	fmt.Println(ours.Len(), bytes.Equal(ours.Bytes(), theirs.Bytes()))
	// Output: 100 true
}
