package curve_test

import (
	"bytes"
	"context"
	"crypto"
	"crypto/sha256"
	"fmt"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleCurve_ECDH() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	var ours, ourPoints, theirs, theirPoints, a, b device.Batch
	check(curve.P224().GenerateKeys(ctx, dev, &ours, &ourPoints, 100))
	check(curve.P224().GenerateKeys(ctx, dev, &theirs, &theirPoints, 100))
	check(curve.P224().ECDH(ctx, dev, &a, &ours, &theirPoints))
	check(curve.P224().ECDH(ctx, dev, &b, &theirs, &ourPoints))
	fmt.Println(a.Len(), bytes.Equal(a.Bytes(), b.Bytes()))
	// Output: 100 true
}

func ExampleCurve_Verify() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	digest := sha256.Sum256([]byte("hello"))
	digests := device.Repeat(digest[:], 3)
	var private, public, sigs device.Batch
	check(curve.P256().GenerateKeys(ctx, dev, &private, &public, 3))
	check(curve.P256().Sign(ctx, dev, &sigs, &private, digests, crypto.SHA256))

	sigs.At(1)[10] ^= 1
	err = curve.P256().Verify(ctx, dev, &public, digests, &sigs, crypto.SHA256)
	for i := range 3 {
		fmt.Println(device.ItemErr(err, i))
	}
	// Output:
	// <nil>
	// the signature is not valid
	// <nil>
}
