package rows

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// formatLines is how many filled lines are searched for a header or a JSON object. It leaves
// room for a report's title, and refuses other input without waiting for its end.
const formatLines = 30

var errArray = errors.New("the input is a JSON array; give one object on each line")

// Reader reads rows.
type Reader struct {
	lines   *lineReader
	columns Columns
	plain   bool
	table   *table // nil unless the input is a table
	queued  []Row  // JSON Lines that were read in the search for the format
}

// NewReader finds out the input's format. With plain, each line is the column "text".
func NewReader(input io.Reader, plain bool, columns Columns) (*Reader, error) {
	lines, err := newLineReader(input, MaxRow, !plain)
	if err != nil {
		return nil, err
	}
	r := &Reader{lines: lines, columns: columns, plain: plain}
	if plain {
		return r, nil
	}
	if err := r.findFormat(); err != nil {
		return nil, err
	}
	return r, nil
}

// findFormat reads up to the first line that is a JSON object or a header with every needed
// column. Lines above an object are rows, which will fail. Lines above a header are its title.
func (r *Reader) findFormat() error {
	var above []Row
	var closest []string // the known columns of the line that was most like a header
	for len(above) < formatLines {
		var line line
		err := r.nextFilledLine(&line)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		isFirst := len(above) == 0
		above = append(above, Row{})
		above[len(above)-1].setUnparsed(&line)
		switch {
		case line.looksLikeObject():
			r.queued = above
			return nil
		case isFirst && line.damage != nil:
			return fmt.Errorf("line %d: %w", line.number, line.damage)
		case isFirst && strings.TrimSpace(line.text) == "[":
			return errArray
		}

		table := newTable(line.text, r.columns)
		known := table.knownColumns()
		if len(known) > 0 && r.columns.missing(known) == nil {
			if name := firstRepeated(known); name != "" {
				return fmt.Errorf("line %d: two columns are named %s", line.number, name)
			}
			r.table = table
			return nil
		}
		if len(known) > len(closest) {
			closest = known
		}
	}
	if len(above) == 0 {
		return nil // empty input has no rows, in any format
	}
	return r.unknownFormat(above[0].unparsed, closest)
}

func firstRepeated(names []string) string {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return name
		}
	}
	return ""
}

// unknownFormat names the likeliest reason why findFormat found none.
func (r *Reader) unknownFormat(firstLine string, closest []string) error {
	if strings.HasPrefix(strings.TrimSpace(firstLine), "[") {
		return errArray
	}
	if len(closest) > 0 {
		return fmt.Errorf("the header has no column named %s", strings.Join(r.columns.missing(closest), " or "))
	}
	hint := ""
	if r.columns.Advice != "" {
		hint = "; " + r.columns.Advice
	}
	known := strings.Join(r.columns.Known, ", ")
	return fmt.Errorf("the input is neither JSON Lines nor a table whose header names the columns (%s)%s", known, hint)
}

// Next sets row to the next one, or returns io.EOF. Pass the row to a Finisher before use. Any error
// ends the input; a row that fails alone says so in its Err.
//
// One goroutine reads all rows, and returning lines and rows by value would double its work.
func (r *Reader) Next(row *Row) (err error) {
	before := r.lines.consumed
	var l line
	switch {
	case len(r.queued) > 0:
		*row, r.queued = r.queued[0], r.queued[1:]
	case r.plain:
		err = r.lines.next(&l)
		row.setUnparsed(&l)
	case r.table != nil:
		*row, err = r.table.next(r.lines)
	default:
		err = r.nextFilledLine(&l)
		row.setUnparsed(&l)
	}
	row.Size = int(min(r.lines.consumed-before, 2*MaxRow))
	return err
}

// setUnparsed makes a row of a line that waits for a Finisher.
func (r *Row) setUnparsed(l *line) {
	*r = Row{}
	r.Line, r.Err, r.unparsed = l.number, l.damage, l.text
}

// nextFilledLine skips blank lines. It drops a byte order mark from any line, since files that
// were joined have one each.
func (r *Reader) nextFilledLine(l *line) error {
	for {
		err := r.lines.next(l)
		l.text = strings.TrimPrefix(l.text, byteOrderMark)
		if err != nil || l.damage != nil || isFilled(l.text) {
			return err
		}
	}
}

// BeforeWaiting has f called whenever Next may be about to wait for input.
func (r *Reader) BeforeWaiting(f func()) { r.lines.beforeWaiting = f }

// Finisher does the part of reading rows that may run on any goroutine, each with its own.
type Finisher struct {
	Reader *Reader
	json   jsonParser
	cells  []Cell
}

// Finish makes a row ready for use. Its slice of cells is valid until the next call.
func (f *Finisher) Finish(row *Row) {
	switch {
	case f.Reader.plain:
		f.cells = append(f.cells[:0], Cell{"text", row.unparsed})
		row.Cells = f.cells
	case row.unparsed != "":
		row.Cells = f.cells[:0]
		row.Err = f.json.parse(row, f.Reader.columns)
		f.cells = row.Cells
	}
}
