package command

import (
	"crypto"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// The columns that can give a row's message.
var (
	signedColumns    = []string{"text", "msg", "digest", "file"}
	plaintextColumns = []string{"msg", "text"}
)

// message returns the one cell, in the given columns, that the row fills. If it fills none, an
// empty text or msg is the empty message.
func message(row *rows.Row, columns []string) (rows.Cell, error) {
	var filled, empty rows.Cell
	for _, column := range columns {
		text, present := row.Get(column)
		switch {
		case text != "" && filled.Column != "":
			return rows.Cell{}, fmt.Errorf("the row has both %s and %s; give one", filled.Column, column)
		case text != "":
			filled = rows.Cell{Column: column, Value: text}
		case present && (column == "text" || column == "msg"):
			empty = rows.Cell{Column: column}
		}
	}
	switch {
	case filled.Column != "":
		return filled, nil
	case empty.Column != "":
		return empty, nil
	}
	return rows.Cell{}, fmt.Errorf("the row has no %s", strings.Join(columns, " or "))
}

// appendMessage appends the content of a text or a msg.
func appendMessage(dst []byte, cell rows.Cell) ([]byte, error) {
	if cell.Column == "msg" {
		return appendHex(dst, cell.Column, cell.Value)
	}
	return append(dst, cell.Value...), nil
}

func plaintext(row *rows.Row) ([]byte, error) {
	cell, err := message(row, plaintextColumns)
	if err != nil {
		return nil, err
	}
	return appendMessage(nil, cell)
}

// digest returns the digest of the row's message.
func (s *scratch) digest(row *rows.Row, h crypto.Hash) ([]byte, error) {
	cell, err := message(row, signedColumns)
	if err != nil {
		return nil, err
	}
	switch cell.Column {
	case "digest":
		return appendHex(s.operand(len(cell.Value)/2), cell.Column, cell.Value)
	case "file":
		return hashFile(h, cell.Value)
	}
	s.message, err = appendMessage(s.message[:0], cell)
	if err != nil {
		return nil, err
	}
	hasher := s.hasher(h)
	if _, err := hasher.Write(s.message); err != nil {
		return nil, err
	}
	return hasher.Sum(s.operand(h.Size())), nil
}

func hashFile(h crypto.Hash, path string) ([]byte, error) {
	if err := refuseIrregular(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	hasher := h.New()
	if _, err := io.Copy(hasher, file); err != nil {
		return nil, err
	}
	return hasher.Sum(nil), nil
}

// refuseIrregular keeps a row from naming a pipe or a device, whose reading might never end. It
// leaves a missing file for os.Open to report.
func refuseIrregular(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return errors.New(path + " is not a regular file")
	}
	return nil
}
