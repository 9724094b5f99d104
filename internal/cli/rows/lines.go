package rows

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// MaxRow is the most bytes in a row. It bounds the memory that input without line ends can take.
const MaxRow = 1 << 20

const (
	byteOrderMark   = "\ufeff" // in UTF-8
	markUTF16Big    = "\xfe\xff"
	markUTF16Little = "\xff\xfe"
	markUTF32Little = "\xff\xfe\x00\x00"
	replacementRune = "\ufffd" // what decoders put in the place of damaged text
)

var (
	errLong  = fmt.Errorf("the row is longer than %d bytes; put a large message in a file, and name it in the column file", MaxRow)
	errUTF8  = errors.New("the row is not valid UTF-8; save the file as UTF-8")
	errUTF16 = errors.New("the row is not valid UTF-16")
	errUTF32 = errors.New("the input is UTF-32; save it as UTF-8")
)

// line is one line of input, without its end.
type line struct {
	number int
	text   string
	// damage says why the line cannot be used. Then text is empty, and all that is known of
	// the line is whether it began with a brace.
	damage         error
	beganWithBrace bool
}

func (l line) looksLikeObject() bool {
	return l.beganWithBrace || strings.HasPrefix(strings.TrimSpace(l.text), "{")
}

// lineReader splits UTF-8 or UTF-16 into lines of UTF-8. It leaves the bytes of UTF-8 input as
// they are, even invalid ones, since they may be what is signed.
type lineReader struct {
	source        *bufio.Reader // its buffer holds the longest line that is allowed
	isUTF16       bool
	end           byte   // what ends a line
	count         int    // of the lines so far
	consumed      int64  // their bytes
	ahead         string // lines that have left the source
	beforeWaiting func()
	overflow      bool // the last line was too long, and its rest is still to come
}

// newLineReader drops a leading byte order mark, and decodes UTF-16 if the mark says so. With
// guess it also recognises UTF-16 without a mark, and lines that end in CR alone.
func newLineReader(input io.Reader, longestLine int, guess bool) (*lineReader, error) {
	bufferSize := longestLine + len("\r\n")
	r := &lineReader{source: bufio.NewReaderSize(input, bufferSize), end: '\n', beforeWaiting: func() {}}
	utf16, err := readEncoding(r.source, guess)
	if err != nil {
		return nil, err
	}
	if utf16 != nil {
		r.isUTF16 = true
		r.source = bufio.NewReaderSize(utf16.NewDecoder().Reader(r.source), bufferSize)
	}
	if guess && linesEndInCR(r.source) {
		r.end = '\r'
	}
	return r, nil
}

// readEncoding returns the kind of UTF-16 that source holds, or nil for UTF-8, whose mark it
// drops. It looks past two bytes only where they begin a mark, since the first row may be that
// short, and its writer may be waiting for the answer.
func readEncoding(source *bufio.Reader, guess bool) (encoding.Encoding, error) {
	start, err := source.Peek(2)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// In UTF-16, one of the two bytes of an ASCII character is zero.
	looksLittle := guess && start[0] != 0 && start[1] == 0
	looksBig := guess && start[0] == 0 && start[1] != 0
	switch {
	case string(start) == markUTF16Little || looksLittle:
		if startsWith(source, markUTF32Little) {
			return nil, errUTF32
		}
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case string(start) == markUTF16Big || looksBig:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil
	case string(start) == byteOrderMark[:2] && startsWith(source, byteOrderMark):
		_, err = source.Discard(len(byteOrderMark))
	}
	return nil, err
}

func startsWith(source *bufio.Reader, prefix string) bool {
	start, _ := source.Peek(len(prefix))
	return string(start) == prefix
}

// linesEndInCR reports whether the input that has arrived has a CR and no LF. A CR in the last
// place does not count, since its LF may be on the way.
func linesEndInCR(source *bufio.Reader) bool {
	if _, err := source.Peek(1); err != nil {
		return false
	}
	arrived, _ := source.Peek(source.Buffered())
	return bytes.ContainsRune(arrived[:len(arrived)-1], '\r') && !bytes.ContainsRune(arrived, '\n')
}

// next sets l to the next line, or returns io.EOF. Reading may go on after a damaged line. One that is
// too long is reported as soon as it fills the buffer, without waiting for its end.
func (r *lineReader) next(l *line) error {
	*l = line{}
	if r.ahead == "" {
		r.beforeWaiting()
		if err := r.readAhead(); err != nil {
			return err
		}
	}
	text := r.ahead // the last line needs no end
	r.ahead = ""
	if end := strings.IndexByte(text, r.end); end >= 0 {
		text, r.ahead = strings.TrimSuffix(text[:end], "\r"), text[end+1:]
	}
	r.count++
	r.consumed += int64(len(text) + 1)
	l.number, l.beganWithBrace = r.count, strings.HasPrefix(text, "{")
	switch {
	case len(text) > MaxRow:
		l.damage = errLong
	case r.isUTF16 && strings.Contains(text, replacementRune):
		l.damage = errUTF16
	default:
		l.text = text
	}
	return nil
}

// readAhead takes the whole lines that have arrived, as one string, or else waits for one line.
func (r *lineReader) readAhead() error {
	const most = 64 << 10 // a row keeps the whole string in memory
	for r.overflow {
		_, err := r.source.ReadSlice(r.end)
		r.overflow = errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !r.overflow {
			return err
		}
	}
	arrived, _ := r.source.Peek(min(r.source.Buffered(), most))
	if end := bytes.LastIndexByte(arrived, r.end); end >= 0 {
		r.ahead = string(arrived[:end+1])
		_, err := r.source.Discard(end + 1)
		return err
	}
	data, err := r.source.ReadSlice(r.end)
	r.overflow = errors.Is(err, bufio.ErrBufferFull)
	if err == nil || r.overflow || errors.Is(err, io.EOF) && len(data) > 0 {
		r.ahead, err = string(data), nil
	}
	return err
}

// Lines splits a whole file into lines, and takes the encodings and line ends that a table may
// have. A damaged line is empty.
func Lines(file []byte) ([]string, error) {
	// UTF-8 is less than twice as long as the UTF-16 that it comes from.
	r, err := newLineReader(bytes.NewReader(file), min(2*len(file), MaxRow), true)
	if err != nil {
		return nil, err
	}
	var lines []string
	for {
		var line line
		err := r.next(&line)
		if errors.Is(err, io.EOF) {
			return lines, nil
		}
		if err != nil {
			return nil, err
		}
		lines = append(lines, line.text)
	}
}

// PlainLines gives the lines of UTF-8, or of UTF-16 with its mark, and then any error that ends them.
func PlainLines(input io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		r, err := newLineReader(input, MaxRow, false)
		for err == nil {
			var l line
			err = r.next(&l)
			if err = cmp.Or(err, l.damage); err == nil && !yield(l.text, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield("", err)
		}
	}
}
