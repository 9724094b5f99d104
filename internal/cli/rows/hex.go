package rows

import (
	"encoding/hex"
	"errors"
	"regexp"
	"strings"
	"unicode"
)

var scientific = regexp.MustCompile(`^\s*\d+([.,]\d+([eE][+-]?\d+)?|[eE][+-]\d+)\s*$`)

// Hex decodes hex in either case, with an optional 0x, and with colons or spaces between its
// digits. An odd number of digits gets a leading zero. Errors never quote the value, which may
// be a secret.
func Hex(s string) ([]byte, error) {
	if data, err := hex.DecodeString(s); err == nil {
		return data, nil
	}
	if scientific.MatchString(s) {
		return nil, errors.New("is a decimal number like 1.2E+15, so a spreadsheet has rounded it; format the column as text and enter the hex again")
	}
	groups := strings.FieldsFunc(s, func(r rune) bool { return r == ':' || unicode.IsSpace(r) })
	longest, prefixed := 0, 0
	for i, group := range groups {
		if len(group) >= 2 && strings.EqualFold(group[:2], "0x") {
			groups[i], prefixed = group[2:], prefixed+i
		}
		longest = max(longest, len(groups[i]))
	}
	for i, group := range groups {
		inner := i > 0 && (i < len(groups)-1 || strings.Contains(s, ":"))
		if len(group)%2 == 1 && (inner && longest <= 2 || i > 0 && prefixed > 0) {
			return nil, errors.New("has a byte with one digit, which could be read in two ways; give each byte two")
		}
	}
	digits := strings.Join(groups, "")
	data, err := hex.DecodeString("0"[:len(digits)%2] + digits)
	switch {
	case strings.HasPrefix(digits, "-"):
		return nil, errors.New("is negative")
	case err != nil || digits == "" && strings.TrimSpace(s) != "":
		return nil, errors.New("is not hex")
	}
	return data, nil
}
