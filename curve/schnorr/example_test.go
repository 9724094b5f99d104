package schnorr_test

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/pkgpu/pkgpu/curve/schnorr"
	"github.com/pkgpu/pkgpu/device"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	private := make([]byte, 32)
	_, _ = rand.Read(private)
	key, err := schnorr.NewKey(dev, private)
	check(err)

	var messages, sigs device.Batch
	for _, text := range []string{"", "pay Bob 1", "a message may have any length, and is signed as it is"} {
		messages.Append([]byte(text))
	}
	check(key.SignBatch(ctx, &sigs, &messages, nil))

	copy(messages.At(1), "pay Bob 9")
	public := device.Repeat(key.Public().(schnorr.PublicKey), messages.Len())
	err = schnorr.Verify(ctx, dev, public, &messages, &sigs)
	for i := range messages.Len() {
		fmt.Println(device.ItemErr(err, i))
	}
	// Output:
	// <nil>
	// the signature is not valid
	// <nil>
}
