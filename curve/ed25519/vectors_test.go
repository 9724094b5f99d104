package ed25519

import (
	"crypto"
	"crypto/ed25519"
	"crypto/sha512"
	"crypto/x509"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func TestTheAuthorsVectors(t *testing.T) {
	lines := strings.Fields(Vectors(t, "ed25519/sign.input"))
	require.Len(t, lines, 682)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		var s signed
		for _, line := range Sample(dev, 60, lines) {
			columns := strings.Split(line, ":")
			s.add(unhex(t, columns[0]), unhex(t, columns[2]), unhex(t, columns[3])[:ed25519.SignatureSize])
		}
		s.reproduce(t, dev, nil)
	})
}

// rfcCases reads the labelled values of RFC 8032's section 7, across its page breaks.
func rfcCases(t *testing.T) (cases []Case) {
	label, value := regexp.MustCompile(`^   ([A-Z][A-Z ]*[A-Z])(?: \(.*\))?:$`), regexp.MustCompile(`^   ([0-9a-f]+|Ed25519\w*)$`)
	var name string
	for line := range strings.SplitSeq(Vectors(t, "ed25519/rfc8032-7.1-7.3.txt"), "\n") {
		if match := label.FindStringSubmatch(line); match != nil {
			if name = match[1]; name == "ALGORITHM" {
				cases = append(cases, Case{})
			}
		} else if match := value.FindStringSubmatch(line); match != nil {
			cases[len(cases)-1][name] += match[1]
		}
	}
	require.Len(t, cases, 10)
	return cases
}

func TestRFC8032(t *testing.T) {
	cases := rfcCases(t)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for _, c := range cases {
			message, opts := c.Bytes("MESSAGE"), &ed25519.Options{Context: string(c.Bytes("CONTEXT"))}
			if c["ALGORITHM"] == "Ed25519ph" {
				digest := sha512.Sum512(message)
				message, opts.Hash = digest[:], crypto.SHA512
			}
			var s signed
			s.add(slices.Concat(c.Bytes("SECRET KEY"), c.Bytes("PUBLIC KEY")), message, c.Bytes("SIGNATURE"))
			s.reproduce(t, dev, opts)
		}
	})
}

func TestBothDirectionsAgreeWithOpenSSL(t *testing.T) {
	openssl, folder := Tool(t, "openssl"), t.TempDir()
	run := func(args ...string) []byte {
		command := exec.CommandContext(t.Context(), openssl, args...)
		command.Dir = folder
		output, err := command.Output()
		require.NoError(t, err, args)
		return output
	}
	write := func(name string, data []byte) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
	text := run("genpkey", "-algorithm", "ed25519")
	write("key", text)
	block, _ := pem.Decode(text)
	parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	require.NoError(t, err)
	private := parsed.(ed25519.PrivateKey)

	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for _, length := range []int{33, 5000} {
			message := NewRandom(t).Bytes(length)
			ours, err := mustKey(t, dev, private).Sign(nil, message, nil)
			require.NoError(t, err)
			write("message", message)
			write("sig", ours)
			run("pkeyutl", "-verify", "-rawin", "-inkey", "key", "-in", "message", "-sigfile", "sig")
			theirs := run("pkeyutl", "-sign", "-rawin", "-inkey", "key", "-in", "message")
			require.NoError(t, VerifyEach(t.Context(), dev, Batch(private[size:]), Batch(message), Batch(theirs), nil))
		}
	})
}
