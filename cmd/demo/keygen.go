package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/rsa"
)

type keygenCmd struct {
	Curve string `xor:"type" help:"The curve: P-224 (the default), P-256, P-384, P-521, secp256k1, Ed25519 or X25519."`
	RSA   *int   `xor:"type" name:"rsa" placeholder:"BITS" help:"Make RSA keys of 1024 to 8192 bits. It needs --out."`
	Out   string `short:"o" placeholder:"FILE|DIR" help:"Write one private key here, as PKCS #8 PEM with mode 0600. With --rsa and --count, a folder for many."`
	Pub   string `placeholder:"FILE" help:"With --out, write the one key's public half here."`
	Count int    `short:"n" default:"1" help:"Print this many curve key pairs as JSON Lines, or write this many RSA keys."`
}

const (
	// The sizes of RSA key that the other commands take.
	minRSABits = 1024
	maxRSABits = 8192
	// These bound the memory for a large --count, and are enough to fill a GPU.
	keygenBatch = 1 << 18
	rsaBatch    = 1 << 12
	// keygenBuffer makes the cost of writing small beside that of formatting.
	keygenBuffer = 1 << 20
)

func (c *keygenCmd) Run(s *session) error {
	keyCurve, err := command.ParseCurve(cmp.Or(c.Curve, command.DefaultCurve))
	if err := cmp.Or(err, c.checkFlags()); err != nil {
		return err
	}
	if c.RSA != nil && !c.fillsFolder() {
		key, err := stdrsa.GenerateKey(rand.Reader, *c.RSA)
		if err != nil {
			return err
		}
		return c.write(s, keyfile.Key{Private: true, RSA: key})
	}

	if err := s.openLazily(); err != nil {
		return err
	}
	switch {
	case c.RSA != nil:
		return c.fillFolder(s)
	case c.Out == "":
		return c.printPairs(s, keyCurve)
	}
	pair, err := keyCurve.GenerateKeys(s.ctx, s.dev, new(device.Batch), new(device.Batch), 1)
	if err != nil {
		return err
	}
	if err := c.write(s, pair(0)); err != nil {
		return err
	}
	if c.Curve == "" {
		s.notice("the key is on %v, the default; --curve takes others, such as Ed25519 and P-256", keyCurve)
	}
	return nil
}

// fillsFolder reports whether --out names a folder for RSA keys.
func (c *keygenCmd) fillsFolder() bool {
	info, err := os.Stat(c.Out)
	return c.RSA != nil && (c.Count != 1 || err == nil && info.IsDir() || strings.HasSuffix(filepath.ToSlash(c.Out), "/"))
}

func (c *keygenCmd) checkFlags() error {
	switch {
	case c.Count < 0:
		return errors.New("--count cannot be negative")
	case c.Out == "" && c.RSA != nil:
		return errors.New("--rsa needs --out")
	case c.Out == "" && c.Pub != "":
		return errors.New("--pub needs --out")
	case c.Pub != "" && c.Pub == c.Out:
		return errors.New("--out and --pub are the same file")
	case c.Out != "" && c.RSA == nil && c.Count != 1:
		return errors.New("--out writes one key on a curve; without it, --count key pairs are printed")
	case c.RSA != nil && (*c.RSA < minRSABits || *c.RSA > maxRSABits):
		return fmt.Errorf("--rsa takes %d to %d bits", minRSABits, maxRSABits)
	case c.fillsFolder() && *c.RSA%2 == 1:
		return errors.New("--rsa takes an even number of bits for a folder of keys")
	case c.fillsFolder() && c.Pub != "":
		return errors.New("--pub is for one key; `demo pubkey --key FILE` prints that of a key in the folder")
	}
	return nil
}

// printPairs prints --count key pairs as JSON Lines.
func (c *keygenCmd) printPairs(s *session, keyCurve command.Curve) error {
	var private, public device.Batch
	out := bufio.NewWriterSize(s.stdout, keygenBuffer)
	for left := c.Count; left > 0; left -= keygenBatch {
		pair, err := keyCurve.GenerateKeys(s.ctx, s.dev, &private, &public, min(left, keygenBatch))
		if err != nil {
			return err
		}
		for i := range private.Len() {
			key := pair(i)
			if _, err := fmt.Fprintf(out, `{"curve":"%s","d":"%x","pub":"%x"}`+"\n", keyCurve, key.Scalar, key.Point); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// fillFolder writes --count RSA keys, named by their numbers. Batches start small, so that a slow
// device too leaves keys behind if it is interrupted.
func (c *keygenCmd) fillFolder(s *session) error {
	const ownerOnly, firstBatch, growth = 0o700, 8, 4
	if err := os.MkdirAll(c.Out, ownerOnly); err != nil {
		return err
	}
	path := func(i int) string { return filepath.Join(c.Out, fmt.Sprintf("rsa-%06d.pem", i+1)) }
	if taken, _ := fs.Glob(os.DirFS(c.Out), "rsa-[0-9]*.pem"); len(taken) > 0 {
		return fmt.Errorf("%s has %s already, and a key is never written over another file", c.Out, taken[0])
	}
	bar := s.progressBar(nil, int64(c.Count))
	defer func() { _ = bar.Finish() }()
	for done := 0; done < c.Count; {
		keys, err := rsa.GenerateKeys(s.ctx, s.dev, *c.RSA, min(c.Count-done, max(firstBatch, growth*done), rsaBatch))
		if err != nil {
			return err
		}
		failures := make([]error, len(keys))
		_ = s.changeFiles(func() error {
			parallel.Each(len(keys), 1, func(i int) {
				if s.ctx.Err() == nil {
					failures[i] = writeKey(keyfile.Key{Private: true, RSA: keys[i]}, path(done+i), "")
				}
			})
			return nil
		})
		if err := cmp.Or(context.Cause(s.ctx), cmp.Or(failures...)); err != nil {
			return err
		}
		done += len(keys)
		_ = bar.Set(done)
	}
	return nil
}

func (c *keygenCmd) write(s *session, key keyfile.Key) error {
	return s.changeFiles(func() error { return writeKey(key, c.Out, c.Pub) })
}

// writeKey writes a private key, and its public half if that has a path: both, or neither.
func writeKey(key keyfile.Key, path, publicPath string) error {
	private, public, err := key.Marshal()
	defer clear(private)
	if err != nil {
		return err
	}
	if err := keyfile.Write(path, "PRIVATE KEY", private); err != nil || publicPath == "" {
		return err
	}
	if err := keyfile.Write(publicPath, "PUBLIC KEY", public); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
