// Example does what a desktop application would: it keeps the driver in a helper process, offers a
// choice of adapters, prefers the one that the user has stored, and shows a long call's progress.
//
//	go run ./docs/example [-adapter ID] [-install] [-n SIGNATURES]
package main

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
)

var (
	stored  = flag.String("adapter", "", "the `ID` that the user chose last time")
	install = flag.Bool("install", false, "download wgpu-native if it is missing")
	count   = flag.Int("n", 200_000, "how many signatures to make")
)

func main() {
	device.AllowIsolation() // first, since the helper is this program too
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	options := &device.Options{Isolate: true, ID: *stored, Prefer: true, Logger: slog.Default()}
	if err := showAdapters(ctx, options); err != nil {
		fmt.Println("No GPU can be offered:", err) // the CPU still works
	}

	// The kind is Auto, so the CPU stands in for a GPU that is missing or lost. With the kind Hardware,
	// Open could give device.ErrNoAdapter, and a call device.ErrLost.
	dev, err := device.Open(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = dev.Close() }()
	fmt.Println("Using", dev.Info().Name)

	ctx = device.WithProgress(ctx, func(done, total int) { fmt.Printf("\r%d of %d", done, total) })
	if err := sign(ctx, dev); err != nil {
		return err
	}
	stats := dev.Stats()
	fmt.Printf("\nThe GPU made %d signatures, and the CPU %d.\n", stats.GPU, int64(*count)-stats.GPU)
	return nil
}

// showAdapters prints what a settings page would offer. It is the ID that should be stored.
func showAdapters(ctx context.Context, options *device.Options) error {
	list, err := device.List(ctx, options)
	if errors.Is(err, device.ErrNoLibrary) && *install {
		if err := device.Install(ctx, &device.InstallOptions{Log: os.Stderr}); err != nil {
			return err
		}
		list, err = device.List(ctx, options)
	}
	for _, info := range list {
		fmt.Printf("%-22s %s\n", info.ID, info.Name)
	}
	return err
}

func sign(ctx context.Context, dev *device.Device) error {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	key, err := curve.NewKey(dev, private)
	if err != nil {
		return err
	}
	var digests, sigs device.Batch
	message := func(i int) []byte { return fmt.Append(nil, "message ", i) }
	if err := device.Hash(ctx, &digests, crypto.SHA256, *count, message); err != nil {
		return err
	}
	return key.SignBatch(ctx, &sigs, &digests, crypto.SHA256)
}
