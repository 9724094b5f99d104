package rows

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

var errNotObject = errors.New("the row is not one JSON object on one line")

// jsonRow returns a row that Reader.Finish will parse.
func jsonRow(l line) Row { return Row{Line: l.number, Err: l.damage, unparsed: l.text} }

// parseJSON reads member by member, since decoding into a map would hide a repeated name.
func (r *Row) parseJSON(columns Columns) error {
	if !utf8.ValidString(r.unparsed) {
		return errUTF8
	}
	decoder := json.NewDecoder(strings.NewReader(r.unparsed))
	opening, err := decoder.Token()
	if err != nil || opening != json.Delim('{') {
		return errNotObject
	}
	var seen []string
	var firstFailure error // reading goes on, for the sake of a later id
	for decoder.More() {
		name, value, err := readMember(decoder)
		if err != nil {
			return errNotObject
		}
		if !columns.reads(name) {
			continue
		}
		if slices.Contains(seen, name) {
			err = fmt.Errorf("two fields are named %s", name)
		} else {
			seen = append(seen, name)
			err = r.addMember(name, value)
		}
		firstFailure = cmp.Or(firstFailure, err)
	}
	// The closing brace must follow, and then nothing.
	if _, err := decoder.Token(); err != nil {
		return errNotObject
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errNotObject
	}
	return firstFailure
}

func readMember(decoder *json.Decoder) (column string, value json.RawMessage, err error) {
	name, err := decoder.Token()
	if err != nil {
		return "", nil, err
	}
	err = decoder.Decode(&value)
	return columnName(fmt.Sprint(name)), value, err
}

// addMember takes any value as the id. Other members are strings, or null if they are absent.
func (r *Row) addMember(column string, value json.RawMessage) error {
	isNumber := value[0] == '-' || '0' <= value[0] && value[0] <= '9'
	switch {
	case column == idColumn:
		r.ID = string(value)
		return nil
	case string(value) == "null":
		return nil
	case isNumber:
		return fmt.Errorf("%s is a JSON number, which could be decimal or hex; write it as a string", column)
	}
	var text string
	if err := json.Unmarshal(value, &text); err != nil {
		return fmt.Errorf("%s is not a string", column)
	}
	if lostSurrogate(value, text) {
		return fmt.Errorf("%s has half of a UTF-16 surrogate pair", column)
	}
	r.Cells = append(r.Cells, Cell{column, text})
	return nil
}

// lostSurrogate reports whether decoded has more of U+FFFD than was written. encoding/json puts
// one for half of a surrogate pair, so two different texts would get the same signature.
func lostSurrogate(written json.RawMessage, decoded string) bool {
	found := strings.Count(decoded, replacementRune)
	if found == 0 {
		return false
	}
	literal := bytes.Count(written, []byte(replacementRune))
	escaped := bytes.Count(bytes.ToLower(written), []byte(`\ufffd`))
	return found > literal+escaped
}
