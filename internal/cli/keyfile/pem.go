package keyfile

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// unwrapPEM returns the content of the one block that counts.
func unwrapPEM(data []byte) ([]byte, error) {
	blocks, err := decodeBlocks(data)
	if err != nil {
		return nil, err
	}
	for _, label := range []string{"PRIVATE KEY", "CERTIFICATE", "PUBLIC KEY"} {
		var found [][]byte
		for _, block := range blocks {
			if strings.HasSuffix(block.Type, label) { // as in "RSA PRIVATE KEY"
				found = append(found, block.Bytes)
			}
		}
		found = slices.CompactFunc(found, bytes.Equal)
		if len(found) > 1 && label != "CERTIFICATE" {
			return nil, fmt.Errorf("the file has %d %ss; keep one", len(found), strings.ToLower(label))
		}
		if len(found) > 0 {
			return found[0], nil
		}
	}
	return nil, errUnknown
}

// decodeBlocks returns all PEM blocks. One that cannot be used fails the file, since it may be
// the key that was meant.
func decodeBlocks(data []byte) ([]*pem.Block, error) {
	text, err := cleanText(data)
	if err != nil {
		return nil, errUnknown
	}
	defer clear(text)
	var blocks []*pem.Block
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "ENCRYPTED PRIVATE KEY" || strings.Contains(block.Headers["Proc-Type"], "ENCRYPTED") {
			return nil, errEncrypted
		}
		if block.Type == "OPENSSH PRIVATE KEY" {
			return nil, errors.New("the key is in OpenSSH's format; convert a copy with `ssh-keygen -p -m PEM`")
		}
		blocks = append(blocks, block)
	}
	// pem.Decode passes over a damaged block without a word.
	if len(blocks) < bytes.Count(text, []byte("-----BEGIN ")) {
		return nil, errors.New("a PEM block is damaged or cut short")
	}
	return blocks, nil
}

// cleanText returns UTF-8 with LF as the line end, and without what editors and mail put around
// a line: spaces, byte order marks and no-break spaces.
func cleanText(data []byte) ([]byte, error) {
	lines, err := rows.Lines(data)
	if err != nil {
		return nil, err
	}
	text := make([]byte, 0, len(data)+1)
	for _, line := range lines {
		text = append(text, strings.Trim(line, " \t\r\ufeff\u00a0")...)
		text = append(text, '\n')
	}
	return text, nil
}
