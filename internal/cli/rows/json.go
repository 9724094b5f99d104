package rows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

var errNotObject = errors.New("the row is not one JSON object on one line")

// These two are checked here, for the columns that are read, and with errors that name them.
var leniencies = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// jsonParser parses one row after another, with no allocation unless a string has escapes.
type jsonParser struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
	line    string
	seen    []string // columns
}

func (p *jsonParser) parse(r *Row, columns Columns) error {
	if !utf8.ValidString(r.unparsed) {
		return errUTF8
	}
	p.line, p.seen = r.unparsed, p.seen[:0]
	p.buffer.Reset()
	p.buffer.WriteString(p.line)
	p.decoder.Reset(&p.buffer, leniencies...)
	if opening, err := p.decoder.ReadToken(); err != nil || opening.Kind() != '{' {
		return errNotObject
	}
	var firstFailure error // reading goes on, for the sake of a later id
	for p.decoder.PeekKind() == '"' {
		name, value := p.next(), p.next()
		if name == "" || value == "" {
			return errNotObject
		}
		name, _ = unquote(name) // a damaged one is no column's
		if column := columnName(name); columns.reads(column) {
			firstFailure = cmp.Or(firstFailure, p.addMember(r, column, value))
		}
	}
	// The closing brace must follow, and then nothing.
	if closing, err := p.decoder.ReadToken(); err != nil || closing.Kind() != '}' {
		return errNotObject
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errNotObject
	}
	return firstFailure
}

// next returns the next name or value as it is written, or "" if it is malformed.
func (p *jsonParser) next() string {
	value, err := p.decoder.ReadValue()
	if err != nil {
		return ""
	}
	end := int(p.decoder.InputOffset())
	return p.line[end-len(value) : end]
}

// addMember takes any value as the id. Other members are strings, or null if they are absent.
func (p *jsonParser) addMember(r *Row, column, value string) error {
	if slices.Contains(p.seen, column) {
		return fmt.Errorf("two fields are named %s", column)
	}
	p.seen = append(p.seen, column)
	switch {
	case column == idColumn:
		r.ID = value
		return nil
	case value == "null":
		return nil
	case value[0] == '-' || '0' <= value[0] && value[0] <= '9':
		return fmt.Errorf("%s is a JSON number, which could be decimal or hex; write it as a string", column)
	case value[0] != '"':
		return fmt.Errorf("%s is not a string", column)
	}
	text, err := unquote(value)
	if err != nil { // with U+FFFD in its place, two different texts would get the same signature
		return fmt.Errorf("%s has half of a UTF-16 surrogate pair", column)
	}
	r.Cells = append(r.Cells, Cell{column, text})
	return nil
}

// unquote returns the text of a well-formed string.
func unquote(quoted string) (string, error) {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1], nil
	}
	text, err := jsontext.AppendUnquote(nil, quoted)
	return string(text), err
}
