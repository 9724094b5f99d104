package command

import (
	"fmt"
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

// signed sets an item's message operand: the digest, or the message itself if the scheme signs that.
// Of a file it only notes the path.
func (s *scratch) signed(row *rows.Row, it *item) (err error) {
	cell, err := message(row, signedColumns)
	whole, operand := it.scheme.signsWholeMessages(), &it.operands[operandMessage]
	switch {
	case err != nil || cell.Column == "file":
	case cell.Column == "digest" && whole:
		err = fmt.Errorf("%v signs the message itself; give text, msg or file, and no digest", it.scheme)
	case cell.Column == "digest":
		*operand, err = appendHex(s.operand(len(cell.Value)/2), cell.Column, cell.Value)
	case whole:
		*operand, err = appendMessage(s.operand(len(cell.Value)), cell)
	default:
		*operand, err = s.digest(cell, it.hash)
	}
	return err
}

func (s *scratch) digest(cell rows.Cell, h hashName) (digest []byte, err error) {
	s.message, err = appendMessage(s.message[:0], cell)
	if err != nil {
		return nil, err
	}
	hasher := s.hasher(h)
	if _, err := hasher.Write(s.message); err != nil {
		return nil, err
	}
	return hasher.Sum(s.operand(hasher.Size())), nil
}

// needMessage adds the columns that give a signed message.
func (c *Command) needMessage() {
	c.need(signedColumns...)
	c.allow(exactFileColumn)
}
