package main

import (
	"errors"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type signatureFlags struct {
	keyFlags
	PSS         bool `name:"pss" help:"RSA-PSS, not PKCS #1 v1.5."`
	P1363       bool `name:"p1363" help:"ECDSA and DSA signatures as r ‖ s, not DER."`
	LowS        bool `name:"low-s" help:"ECDSA signatures with the smaller of s and n - s."`
	Recoverable bool `help:"ECDSA signatures as r ‖ s ‖ v, from which recover finds the key."`
	Schnorr     bool `help:"BIP-340 on secp256k1, not ECDSA."`
}

func (c *signatureFlags) flags() command.Flags {
	flags := c.keyFlags.flags()
	flags.PSS, flags.P1363, flags.LowS, flags.Recoverable, flags.Schnorr = c.PSS, c.P1363, c.LowS, c.Recoverable, c.Schnorr
	return flags
}

type signCmd struct {
	Paths []string `arg:"" optional:"" name:"file" help:"JSON Lines, or CSV or TSV with a header; the default, or -, is standard input. With --files, more files and folders."`
	Files []string `sep:"none" placeholder:"PATH" help:"Sign these files and folders, and print a manifest. With -, standard input has a path on each line."`
	linesFlag
	signatureFlags
	Deterministic bool `help:"RFC 6979 nonces for ECDSA and DSA, and no auxiliary randomness for BIP-340."`
}

func (c *signCmd) Run(s *session) (err error) {
	job := rowCommand{build: command.Sign, flags: c.flags(), lines: c.Lines}
	job.flags.Deterministic, job.flags.Manifest = c.Deterministic, c.Files != nil
	switch {
	case c.Files != nil && c.Lines:
		return errors.New("--files signs files, and --lines the text of lines; give one")
	case c.Files != nil && c.Key == "":
		return errors.New("--files needs --key")
	case c.Files != nil:
		if job.manifest, err = s.listFiles(slices.Concat(c.Files, c.Paths)); err != nil {
			return err
		}
	case len(c.Paths) > 1:
		return errors.New("sign reads one file of rows; to sign the files themselves, put --files before them")
	case len(c.Paths) == 1:
		job.path = c.Paths[0]
	}
	return s.stream(job)
}

// listFiles finds all that --files names, before any is signed.
func (s *session) listFiles(paths []string) (*command.Manifest, error) {
	m := &command.Manifest{Skipped: func(path, reason string) { s.notice("%s is not signed: %s", command.Printable(path), reason) }}
	if output, ok := s.stdout.out.(*os.File); ok {
		m.Output, _ = output.Stat()
	}
	for _, path := range paths {
		add := m.Add
		if path == "-" {
			add = func(string) error { return s.addListed(m) }
		}
		if err := add(path); err != nil {
			return nil, err
		}
	}
	if len(m.Rows) == 0 {
		return nil, errors.New("there are no files to sign")
	}
	return m, nil
}

// addListed adds the paths on the lines of standard input.
func (s *session) addListed(m *command.Manifest) error {
	for path, err := range rows.PlainLines(s.stdin) {
		if err == nil && path != "" {
			err = m.Add(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type verifyCmd struct {
	input
	signatureFlags
	Curve  string `help:"The curve for rows that have a pub and name none (default P-224)."`
	ZIP215 bool   `name:"zip215" help:"Verify Ed25519 by the rules of ZIP 215."`
	// These are flags of sign, which get an explanation here.
	Lines bool     `hidden:""`
	Files []string `hidden:""`
}

func (c *verifyCmd) Run(s *session, parsed *kong.Context) error {
	// A variable that is not set must not leave the rows to choose their own keys, or leave none to verify.
	for _, given := range parsed.Path {
		if given.Flag != nil && given.Flag.Name == "key" && c.Key == "" {
			return errors.New("--key is empty")
		}
		if given.Positional != nil && c.File == "" {
			return errors.New("the path of the input is empty")
		}
	}
	switch {
	case c.Lines:
		return errors.New("verify needs the column sig too, so it cannot read --lines; use JSON Lines or CSV")
	case c.Files != nil:
		return errors.New("verify takes the manifest that `sign --files` has printed, and no --files")
	case c.Curve != "" && c.Key != "":
		return errors.New("--curve is for rows with a pub, and a --key has its own curve")
	}
	flags := c.flags()
	flags.Curve, flags.ZIP215 = c.Curve, c.ZIP215
	return s.stream(rowCommand{build: command.Verify, flags: flags, path: c.File, ifNoRows: "the input has no rows, so nothing was verified"})
}

type recoverCmd struct {
	input
	Curve  string `help:"The curve for rows that name none (default secp256k1)."`
	Hash   string `help:"The hash for rows that name none (default SHA-256). Ethereum's is keccak256."`
	LowS   bool   `name:"low-s" help:"Refuse the larger of s and n - s, as Ethereum's transactions do."`
	Base64 bool   `name:"base64" help:"Signatures in base64."`
}

func (c *recoverCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.Recover,
		flags:        command.Flags{Curve: c.Curve, Hash: c.Hash, LowS: c.LowS, Base64: c.Base64},
		path:         c.File,
		unfitMethods: program.ExpMethods,
	})
}
