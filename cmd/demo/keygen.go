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
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
)

type keygenCmd struct {
	Curve string `xor:"type" help:"The curve (default P-224)."`
	RSA   *int   `xor:"type" name:"rsa" placeholder:"BITS" help:"Make an RSA key of 1024 to 8192 bits, on the CPU. It needs --out."`
	Out   string `short:"o" placeholder:"FILE" help:"Write one private key here, as PKCS #8 PEM with mode 0600."`
	Pub   string `placeholder:"FILE" help:"With --out, write its public key here."`
	Count int    `short:"n" default:"1" help:"Without --out, print this many key pairs as JSON Lines."`
}

func (c *keygenCmd) Run(s *session) error {
	group, err := curve.ByName(cmp.Or(c.Curve, "P-224"))
	switch {
	case err != nil:
		return err
	case c.Count < 0 || c.Out != "" && c.Count != 1:
		return errors.New("--count cannot be negative, and --out writes one key")
	case c.Out == "" && (c.RSA != nil || c.Pub != ""):
		return errors.New("--rsa and --pub need --out")
	case c.RSA != nil && (*c.RSA < 1024 || *c.RSA > 8192):
		return errors.New("--rsa takes 1024 to 8192 bits")
	case c.RSA != nil:
		key, err := rsa.GenerateKey(rand.Reader, *c.RSA)
		if err != nil {
			return err
		}
		return c.write(&keyfile.Key{RSA: key})
	}
	if err := s.open(); err != nil {
		return err
	}
	var private, public device.Batch
	out := bufio.NewWriterSize(s.stdout, 1<<20)
	for left := c.Count; left > 0 && s.stdout.err == nil; left -= private.Len() {
		if err := group.GenerateKeys(s.ctx, s.dev, &private, &public, min(left, 1<<18)); err != nil {
			return err
		}
		if c.Out != "" {
			return c.write(&keyfile.Key{Curve: group, Scalar: private.At(0), Point: public.At(0)})
		}
		for i := range private.Len() {
			_, _ = fmt.Fprintf(out, `{"curve":"%s","d":"%x","pub":"%x"}`+"\n", group, private.At(i), public.At(i))
		}
	}
	return out.Flush()
}

func (c *keygenCmd) write(key *keyfile.Key) error {
	private, public, err := key.Marshal()
	if err == nil {
		err = keyfile.Write(c.Out, "PRIVATE KEY", private)
	}
	if err != nil || c.Pub == "" {
		return err
	}
	if err := keyfile.Write(c.Pub, "PUBLIC KEY", public); err != nil {
		return errors.Join(err, os.Remove(c.Out))
	}
	return nil
}
