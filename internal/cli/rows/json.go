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

var errUTF8 = errors.New("the row is not valid UTF-8; save the file as UTF-8")

// parseJSON reads token by token: decoding into a map would hide a repeated name.
func (r *Row) parseJSON(known []string) error {
	if !utf8.ValidString(r.json) {
		return errUTF8
	}
	notJSON := errors.New("the row is not one JSON object on one line")
	decoder := json.NewDecoder(strings.NewReader(r.json))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return notJSON
	}
	var seen []string
	var failure error // reading goes on, for the sake of a later id
	for decoder.More() {
		var value json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return notJSON
		}
		switch name := columnName(fmt.Sprint(key)); {
		case name != "id" && !slices.Contains(known, name):
		case slices.Contains(seen, name):
			failure = cmp.Or(failure, fmt.Errorf("two fields are named %s", name))
		default:
			seen = append(seen, name)
			failure = cmp.Or(failure, r.addJSON(name, value))
		}
	}
	if _, err := decoder.Token(); err != nil {
		return notJSON
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return notJSON
	}
	return failure
}

func (r *Row) addJSON(name string, value json.RawMessage) error {
	var text string
	switch {
	case name == "id":
		r.ID = string(value)
	case string(value) == "null":
	case value[0] == '-' || '0' <= value[0] && value[0] <= '9':
		return fmt.Errorf("%s is a JSON number, which could be decimal or hex; write it as a string", name)
	case json.Unmarshal(value, &text) != nil:
		return fmt.Errorf("%s is not a string", name)
	case strings.Count(text, "\ufffd") > bytes.Count(value, []byte("\ufffd"))+bytes.Count(bytes.ToLower(value), []byte(`\ufffd`)):
		return fmt.Errorf("%s has half of a UTF-16 surrogate pair", name)
	default:
		r.Fields = append(r.Fields, Field{name, text})
	}
	return nil
}
