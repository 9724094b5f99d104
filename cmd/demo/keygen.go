package main

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"os"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
)

type keygenCmd struct {
	Curve string `xor:"type" help:"The curve (default P-224)."`
	RSA   *int   `xor:"type" name:"rsa" placeholder:"BITS" help:"Make an RSA key of 1024 to 8192 bits, on the CPU. It needs --out."`
	Out   string `short:"o" placeholder:"FILE" help:"Write one private key here, as PKCS #8 PEM with mode 0600."`
	Pub   string `placeholder:"FILE" help:"With --out, write its public key here."`
	Count int    `short:"n" default:"1" help:"Without --out, print this many key pairs as JSON Lines."`
}

const (
	// The sizes of RSA key that the other commands take.
	minRSABits = 1024
	maxRSABits = 8192
	// keygenBatch bounds the memory for a large --count, and is enough to fill a GPU.
	keygenBatch = 1 << 18
	// keygenBuffer makes the cost of writing small beside that of formatting.
	keygenBuffer = 1 << 20
)

func (c *keygenCmd) Run(s *session) error {
	keyCurve, err := curve.ByName(cmp.Or(c.Curve, command.DefaultCurve))
	if err != nil {
		return err
	}
	if err := c.checkFlags(); err != nil {
		return err
	}
	if c.RSA != nil {
		key, err := rsa.GenerateKey(rand.Reader, *c.RSA)
		if err != nil {
			return err
		}
		return c.write(s, &keyfile.Key{Private: true, RSA: key})
	}

	if err := s.openLazily(); err != nil {
		return err
	}
	if c.Out == "" {
		return c.printPairs(s, keyCurve)
	}
	var private, public device.Batch
	if err := keyCurve.GenerateKeys(s.ctx, s.dev, &private, &public, 1); err != nil {
		return err
	}
	return c.write(s, &keyfile.Key{Private: true, Curve: keyCurve, Scalar: private.At(0), Point: public.At(0)})
}

func (c *keygenCmd) checkFlags() error {
	switch {
	case c.Count < 0 || c.Out != "" && c.Count != 1:
		return errors.New("--count cannot be negative, and --out writes one key")
	case c.Out == "" && (c.RSA != nil || c.Pub != ""):
		return errors.New("--rsa and --pub need --out")
	case c.RSA != nil && (*c.RSA < minRSABits || *c.RSA > maxRSABits):
		return fmt.Errorf("--rsa takes %d to %d bits", minRSABits, maxRSABits)
	}
	return nil
}

// printPairs prints --count key pairs as JSON Lines.
func (c *keygenCmd) printPairs(s *session, keyCurve *curve.Curve) error {
	var private, public device.Batch
	out := bufio.NewWriterSize(s.stdout, keygenBuffer)
	for left := c.Count; left > 0; left -= keygenBatch {
		if err := keyCurve.GenerateKeys(s.ctx, s.dev, &private, &public, min(left, keygenBatch)); err != nil {
			return err
		}
		for i := range private.Len() {
			_, err := fmt.Fprintf(out, `{"curve":"%s","d":"%x","pub":"%x"}`+"\n", keyCurve, private.At(i), public.At(i))
			if err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// write writes --out and --pub: both, or neither.
func (c *keygenCmd) write(s *session, key *keyfile.Key) error {
	private, public, err := key.Marshal()
	defer clear(private)
	if err != nil {
		return err
	}
	return s.changeFiles(func() error { return c.writeFiles(private, public) })
}

func (c *keygenCmd) writeFiles(private, public []byte) error {
	if err := keyfile.Write(c.Out, "PRIVATE KEY", private); err != nil {
		return err
	}
	if c.Pub == "" {
		return nil
	}
	if err := keyfile.Write(c.Pub, "PUBLIC KEY", public); err != nil {
		return errors.Join(err, os.Remove(c.Out))
	}
	return nil
}
