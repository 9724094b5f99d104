//go:build js

package main

import (
	"encoding/pem"
	"fmt"
	"io"
	"syscall/js"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/host/browser"
)

// keyPath stands for the key file in errors.
const keyPath = "the key file"

// keyReader reads the request's key file. It takes the passphrase out of JavaScript's memory, and wipe overwrites it in Go's.
func (j *job) keyReader() (keys keyfile.Reader, wipe func()) {
	typed := j.request.Get("passphrase")
	passphrase := make([]byte, typed.Get("byteLength").Int())
	browser.Move(passphrase, typed)
	keys.Open = func(string) (io.ReadSeekCloser, error) { return fileOf(j.request.Get("key")).open(j.ctx), nil }
	keys.Passphrase = func(string) ([]byte, error) {
		if len(passphrase) == 0 {
			return nil, fmt.Errorf("%w; type its passphrase", keyfile.ErrEncrypted)
		}
		return passphrase, nil
	}
	return keys, func() { clear(passphrase) }
}

// keygen makes a key pair for a visitor who has none, and sends its two files.
func (j *job) keygen() (outcome, error) {
	const curveName = "P-256"
	curve, err := command.ParseCurve(curveName)
	if err != nil {
		return outcome{}, err
	}
	if j.dev, err = device.Open(j.ctx, &device.Options{Kind: device.CPU}); err != nil {
		return outcome{}, err
	}
	pair, err := curve.GenerateKeys(j.ctx, j.dev, new(device.Batch), new(device.Batch), 1)
	if err != nil {
		return outcome{}, err
	}
	key := pair(0)
	defer clear(key.Scalar)
	private, public, err := key.Marshal()
	defer clear(private)
	if err != nil {
		return outcome{}, err
	}
	post("keys", object{"private": pemFile("key.pem", "PRIVATE KEY", private), "public": pemFile("key.pub", "PUBLIC KEY", public)})
	return outcome{good, "Made a " + curveName + " key. It is gone with this page, unless you save it."}, nil
}

// pemFile returns a browser's File.
func pemFile(name, blockType string, der []byte) js.Value {
	text := pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der})
	defer clear(text)
	bytes := browser.CopyOf(text)
	defer browser.Wipe(bytes.Get("buffer"))
	return js.Global().Get("File").New([]any{bytes}, name)
}
