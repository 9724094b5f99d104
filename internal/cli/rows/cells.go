package rows

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

var (
	errQuotes   = errors.New(`the row's quotes do not match; write a quote inside a quoted cell as ""`)
	errLineEnds = errors.New("the row ends in LF and those above it in CR; save the file with one kind of line end")
	// errUnclosed ends the input, since it is unknown where the next row starts.
	errUnclosed = errors.New("a quoted cell is not closed")
)

// splitter splits the rows of a table into cells. encoding/csv reads the quoting, but is given
// one row at a time and not the whole input: it knows no CR as a line end, and puts no limit on
// the length of a row.
type splitter struct {
	separator string
	padding
	source rowSource
	buffer *bufio.Reader // between source and csv, which adopts it
	csv    *csv.Reader
}

func newSplitter(separator rune, header string) *splitter {
	s := &splitter{separator: string(separator)}
	s.notePadding(header)
	s.source.tighten = s.tighten
	s.buffer = bufio.NewReader(&s.source)
	s.csv = csv.NewReader(s.buffer)
	s.csv.Comma = separator
	s.csv.FieldsPerRecord = -1 // any number of cells
	s.csv.ReuseRecord = true
	return s
}

// split returns the cells of the row whose first line is given. The slice is valid until the
// next call. While a quoted cell is open, split takes further lines from more, which may be nil.
//
// After errQuotes or errLineEnds the whole row has been taken, and reading may go on.
func (s *splitter) split(first string, more *lineReader) ([]string, error) {
	first = s.tighten(first, false)
	// In a row with no quoted cell, a quote is a character like any other, as in `5" disk`.
	// encoding/csv allows that only with LazyQuotes, which would also guess at `"a"b"`.
	if !strings.HasPrefix(first, `"`) && !strings.Contains(first, s.separator+`"`) {
		return strings.Split(first, s.separator), nil
	}
	s.source.start(first, more)
	s.buffer.Reset(&s.source)
	cells, err := s.csv.Read()
	if errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote) {
		return nil, s.skipRow()
	}
	if err != nil {
		return nil, err
	}
	// encoding/csv stops at an LF, which can be in the middle of a line that ends in CR.
	unread, _ := s.buffer.Peek(s.buffer.Buffered())
	if isFilled(string(unread)) || isFilled(s.source.unread) {
		return nil, errLineEnds
	}
	return cells, nil
}

// skipRow takes the rest of a row with a misplaced quote, and returns errQuotes or what ends the
// input. encoding/csv stops at the line with the mistake. But a later cell may go on below that
// line, and its text must not be taken for rows.
func (s *splitter) skipRow() error {
	line := s.source.line
	if s.source.continued {
		line = `"` + line
	}
	for s.endsInQuotedCell(line) {
		if err := s.source.nextLine(); err != nil {
			return err
		}
		line = `"` + s.source.line
	}
	return errQuotes
}

// endsInQuotedCell reports whether a line, which may have misplaced quotes, leaves a cell open.
//
// After a mistake encoding/csv resumes on the next line. So each cell is put on a line of its
// own, and a plain cell is added, which fails to read only if an open cell swallows it.
func (s *splitter) endsInQuotedCell(line string) bool {
	cells := strings.ReplaceAll(line, "\n", " ")
	cells = strings.ReplaceAll(cells, s.separator, "\n")
	s.buffer.Reset(strings.NewReader(cells + "\nplain"))
	lastFailed := false
	for {
		_, err := s.csv.Read()
		if errors.Is(err, io.EOF) {
			return lastFailed
		}
		lastFailed = err != nil
	}
}

// rowSource is one row as an io.Reader, with LF after each line. It takes another line only
// when asked to read past the last, which encoding/csv does only inside a quoted cell.
type rowSource struct {
	more      *lineReader
	tighten   func(line string, inQuotes bool) string
	line      string // the latest
	continued bool   // line is not the row's first
	unread    string // of line and its LF
	size      int    // of the row so far
}

func (r *rowSource) start(first string, more *lineReader) {
	*r = rowSource{more: more, tighten: r.tighten, line: first, unread: first + "\n", size: len(first)}
}

func (r *rowSource) Read(p []byte) (int, error) {
	if r.unread == "" {
		if err := r.nextLine(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// nextLine takes the line on which an open cell goes on.
func (r *rowSource) nextLine() error {
	if r.more == nil {
		return errUnclosed
	}
	var line line
	err := r.more.next(&line)
	r.size += len("\n") + len(line.text)
	if errors.Is(err, io.EOF) || line.damage != nil || r.size > MaxRow {
		return errUnclosed
	}
	r.line, r.continued = r.tighten(line.text, true), true
	r.unread = r.line + "\n"
	return err
}
