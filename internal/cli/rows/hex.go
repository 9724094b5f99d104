package rows

import (
	"encoding/hex"
	"errors"
	"regexp"
	"strings"
	"unicode"
)

// decimalNumber matches what a spreadsheet makes of hex that has no letters: 1.2E+15, 1E+5, 12.0.
var decimalNumber = regexp.MustCompile(`^\s*\d+([.,]\d+([eE][+-]?\d+)?|[eE][+-]\d+)\s*$`)

// The errors of Hex follow a column's name. They never quote the value, which may be a secret.
var (
	errRounded  = errors.New("is a decimal number like 1.2E+15, so a spreadsheet has rounded it; format the column as text and enter the hex again")
	errOneDigit = errors.New("has a byte with one digit, which could be read in two ways; give each byte two")
	errNegative = errors.New("is negative")
	errNotHex   = errors.New("is not hex")
)

// Hex appends to dst the bytes of hex in either case, with an optional 0x, and with colons or spaces
// between its digits. An odd number of digits gets a leading zero.
func Hex(dst []byte, text string) ([]byte, error) {
	if data, err := hex.AppendDecode(dst, []byte(text)); err == nil {
		return data, nil
	}
	if decimalNumber.MatchString(text) {
		return nil, errRounded
	}
	digits, err := joinDigits(text)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(digits, "-") {
		return nil, errNegative
	}
	if digits == "" && isFilled(text) {
		return nil, errNotHex
	}
	if len(digits)%2 == 1 {
		digits = "0" + digits
	}
	data, err := hex.AppendDecode(dst, []byte(digits))
	if err != nil {
		return nil, errNotHex
	}
	return data, nil
}

// joinDigits drops the colons and spaces between the parts of text, and each part's 0x.
//
// The parts may be pieces of one number, or a list of bytes without their leading zeros:
// "aa:b:cc" is 0aabcc or aa0bcc. So in what looks like a list, only the first part may have an
// odd length.
func joinDigits(text string) (string, error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == ':' || unicode.IsSpace(r) })
	laterPrefix := false // a part after the first has its own 0x
	allShort := true     // no part is longer than a byte
	for i, part := range parts {
		if strings.HasPrefix(part, "0x") || strings.HasPrefix(part, "0X") {
			parts[i] = part[len("0x"):]
			laterPrefix = i > 0
		}
		if len(parts[i]) > 2 {
			allShort = false
		}
	}
	hasColons := strings.Contains(text, ":")
	for i := 1; i < len(parts); i++ {
		// A number that is spaced in pairs from the left may end in one digit: "ab cd e".
		endsSpacedNumber := i == len(parts)-1 && !hasColons
		inList := laterPrefix || allShort && !endsSpacedNumber
		if inList && len(parts[i])%2 == 1 {
			return "", errOneDigit
		}
	}
	return strings.Join(parts, ""), nil
}
