package command

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// need adds columns of which a header must have at least one.
func (c *Command) need(choices ...string) {
	c.Columns.Known = append(c.Columns.Known, choices...)
	c.Columns.Needed = append(c.Columns.Needed, choices)
}

// allow adds a column that a header may lack.
func (c *Command) allow(column string) {
	c.Columns.Known = append(c.Columns.Known, column)
}

// needUnlessFlag adds a column that a header may lack only if its flag is given.
func (c *Command) needUnlessFlag(column, flag string) {
	if flag == "" {
		c.need(column)
	} else {
		c.allow(column)
	}
}

// value returns a cell without the space around it, or "" if the row lacks the column.
func value(row *rows.Row, column string) string {
	text, _ := row.Get(column)
	return strings.TrimSpace(text)
}

// columnOr parses a cell, or returns fromFlag if the row leaves it blank.
func columnOr[T any](row *rows.Row, column string, parse func(string) (T, error), fromFlag T) (T, error) {
	text := value(row, column)
	if text == "" {
		return fromFlag, nil
	}
	return parse(text)
}

// decodeHex decodes a cell or a flag. An error gives its name, and never its text.
func decodeHex(name, text string) ([]byte, error) { return appendHex([]byte{}, name, text) }

func appendHex(dst []byte, name, text string) ([]byte, error) {
	data, err := rows.Hex(dst, text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return data, nil
}

// hexColumn decodes a cell that the row must fill.
func hexColumn(row *rows.Row, column string) ([]byte, error) {
	return hexColumnOr(row, column, nil)
}

// hexColumnOr decodes a cell that the row must fill unless fromFlag has a value.
func hexColumnOr(row *rows.Row, column string, fromFlag []byte) ([]byte, error) {
	text := value(row, column)
	switch {
	case text != "":
		return decodeHex(column, text)
	case len(fromFlag) > 0:
		return fromFlag, nil
	}
	return nil, fmt.Errorf("the row has no %s", column)
}

// appendBinary decodes a signature or a ciphertext.
func (f Flags) appendBinary(dst []byte, column, text string) ([]byte, error) {
	if f.Base64 {
		data, err := base64.StdEncoding.AppendDecode(dst, []byte(strings.TrimSpace(text)))
		if err != nil {
			return nil, fmt.Errorf("%s is not base64, with + and / and its padding", column)
		}
		return data, nil
	}
	data, err := appendHex(dst, column, text)
	if err != nil {
		if _, notBase64 := base64.StdEncoding.DecodeString(strings.TrimSpace(text)); notBase64 == nil {
			return nil, fmt.Errorf("%w; if it is base64, give --base64", err)
		}
	}
	return data, err
}
