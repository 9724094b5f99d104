package main

import (
	"encoding/pem"
	"errors"

	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The commands on rows, but for those on signatures.

type input struct {
	File string `arg:"" optional:"" help:"JSON Lines, or CSV or TSV with a header. The default, or -, is standard input."`
}

type keyFlags struct {
	Key      string `placeholder:"FILE" help:"The key for every row: PEM, DER, PKCS #12, JWK or OpenSSH's."`
	Hash     string `help:"The hash for rows that name none (default SHA-256)."`
	MGF1Hash string `name:"mgf1-hash" placeholder:"HASH" help:"The hash of the mask in PSS or OAEP, if it is another."`
	Base64   bool   `name:"base64" help:"Signatures and ciphertexts in base64, in and out."`
}

func (c *keyFlags) flags() command.Flags {
	return command.Flags{Key: c.Key, Hash: c.Hash, MGF1Hash: c.MGF1Hash, Base64: c.Base64}
}

type linesFlag struct {
	Lines bool `help:"Take each line of the input as a text."`
}

type modexpCmd struct {
	input
	Mod string `placeholder:"HEX" help:"The modulus for rows that have none."`
	Exp string `placeholder:"HEX" help:"A public exponent for rows that have none. Its use is not constant-time."`
}

func (c *modexpCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.ModExp,
		flags:        command.Flags{Mod: c.Mod, Exp: c.Exp},
		path:         c.File,
		unfitMethods: program.CurveMethods,
	})
}

type pubkeyCmd struct {
	input
	Curve string `xor:"key" help:"The curve for rows that name none (default P-224)."`
	Key   string `xor:"key" placeholder:"FILE" help:"Read no rows, and print this key file's public half as PEM."`
}

func (c *pubkeyCmd) Run(s *session) error {
	if c.Key != "" {
		return c.printPublicHalf(s)
	}
	return s.stream(rowCommand{
		build:        command.PubKey,
		flags:        command.Flags{Curve: c.Curve},
		path:         c.File,
		unfitMethods: program.ExpMethods,
	})
}

func (c *pubkeyCmd) printPublicHalf(s *session) error {
	if c.File != "" {
		return errors.New("with --key, pubkey reads no rows")
	}
	if err := s.openLazily(); err != nil {
		return err
	}
	der, err := command.PublicHalf(s.dev, command.Flags{Key: c.Key, Keys: s.keyReader()})
	if err != nil {
		return err
	}
	return pem.Encode(s.stdout, &pem.Block{Type: "PUBLIC KEY", Bytes: der})
}

type ecdhCmd struct {
	input
	Curve string `xor:"key" help:"The curve for rows that name none (default P-224)."`
	Key   string `xor:"key" placeholder:"FILE" help:"The private key for every row, in place of the columns d and curve."`
}

func (c *ecdhCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.ECDH,
		flags:        command.Flags{Curve: c.Curve, Key: c.Key},
		path:         c.File,
		unfitMethods: program.ExpMethods,
	})
}

type decryptCmd struct {
	input
	keyFlags
	Raw bool `help:"The bare RSA operation, with no padding."`
}

func (c *decryptCmd) flags() command.Flags {
	flags := c.keyFlags.flags()
	flags.Raw = c.Raw
	return flags
}

func (c *decryptCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.Decrypt,
		flags:        c.flags(),
		path:         c.File,
		unfitMethods: program.CurveMethods,
	})
}

type encryptCmd struct {
	decryptCmd
	linesFlag
}

func (c *encryptCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.Encrypt,
		flags:        c.flags(),
		path:         c.File,
		lines:        c.Lines,
		unfitMethods: program.CurveMethods,
	})
}
