package rows

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxRow is the most bytes in a row.
const MaxRow = 1 << 20

var (
	errLong  = fmt.Errorf("the row is longer than %d bytes; put a large message in a file, and name it in the column file", MaxRow)
	errUTF16 = errors.New("the row is not valid UTF-16")
)

// Text reads UTF-8 or UTF-16 as lines of UTF-8.
type Text struct {
	source *bufio.Reader
	utf16  bool
	end    byte // what ends a line
	number int
	// beganWithBrace says whether the last line looked like JSON, even if it could not be used.
	beganWithBrace bool
	skipping       bool // the last line was too long, and its rest is still to come
}

// NewText drops a leading byte order mark, and decodes UTF-16 if the mark says so. With guess it
// also recognises UTF-16 without a mark, and lines that end in CR alone.
func NewText(r io.Reader, guess bool) (*Text, error) {
	t := &Text{source: bufio.NewReaderSize(r, MaxRow+2), end: '\n'}
	start, err := t.source.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	decode := func(order unicode.Endianness) {
		t.utf16, t.source = true, bufio.NewReaderSize(transform.NewReader(t.source, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), MaxRow+2)
	}
	switch {
	case len(start) < 2:
	case string(start) == "\xef\xbb":
		if mark, _ := t.source.Peek(3); string(mark) == "\ufeff" {
			_, _ = t.source.Discard(3)
		}
	case string(start) == "\xff\xfe" || guess && start[0] != 0 && start[1] == 0:
		if mark, _ := t.source.Peek(4); string(mark) == "\xff\xfe\x00\x00" {
			return nil, errors.New("the input is UTF-32; save it as UTF-8")
		}
		decode(unicode.LittleEndian)
	case string(start) == "\xfe\xff" || guess && start[0] == 0 && start[1] != 0:
		decode(unicode.BigEndian)
	}
	if guess {
		_, _ = t.source.Peek(1)
		first, _ := t.source.Peek(t.source.Buffered())
		if at := bytes.IndexByte(first, '\r'); at >= 0 && at < len(first)-1 && !bytes.Contains(first, []byte{'\n'}) {
			t.end = '\r'
		}
	}
	return t, nil
}

// Line returns the next line without its end. A line that cannot be used gives `bad`, and
// reading goes on. err is io.EOF at the end.
func (t *Text) Line() (line string, bad, err error) {
	data, err := t.source.ReadSlice(t.end)
	for ; t.skipping; data, err = t.source.ReadSlice(t.end) {
		if t.skipping = errors.Is(err, bufio.ErrBufferFull); err != nil && !t.skipping {
			return "", nil, err
		}
	}
	t.number++
	switch {
	case err == nil:
		data = bytes.TrimSuffix(data[:len(data)-1], []byte{'\r'})
	case errors.Is(err, bufio.ErrBufferFull):
		t.skipping = true
	case len(data) == 0 || !errors.Is(err, io.EOF):
		return "", nil, err
	}
	t.beganWithBrace = bytes.HasPrefix(data, []byte{'{'})
	switch {
	case len(data) > MaxRow:
		return "", errLong, nil
	case t.utf16 && bytes.Contains(data, []byte("\ufffd")): // what the decoder puts for damage
		return "", errUTF16, nil
	}
	return string(data), nil, nil
}
