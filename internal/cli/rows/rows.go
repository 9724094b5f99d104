// Package rows reads the command line's input as people save it: JSON Lines, a table with a
// header, or plain lines. Whatever could be read in two ways is an error that names its line.
package rows

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Row is one item of input.
type Row struct {
	Line   int
	Fields []Field
	ID     string // the column id as JSON, or ""
	Err    error  // why the row cannot be used
	json   string // a JSON line that is still to be parsed
}

// Field is a column's value, which may be empty.
type Field struct{ Name, Value string }

// Get returns the value of a column, and whether the row has that column.
func (r *Row) Get(name string) (string, bool) {
	for _, f := range r.Fields {
		if f.Name == name {
			return f.Value, true
		}
	}
	return "", false
}

// Size returns about how much memory the row holds.
func (r *Row) Size() int {
	size := len(r.json) + len(r.ID)
	for _, f := range r.Fields {
		size += len(f.Value)
	}
	return size
}

// Columns says what a command reads. Other columns are ignored.
type Columns struct {
	Known []string
	// Needed lists what a header must have: one name from each entry.
	Needed [][]string
}

// missing returns the first need that names do not meet.
func (c Columns) missing(names []string) []string {
	for _, choices := range c.Needed {
		if !slices.ContainsFunc(choices, func(name string) bool { return slices.Contains(names, name) }) {
			return choices
		}
	}
	return nil
}

// Reader reads rows.
type Reader struct {
	text    *Text
	columns Columns
	plain   bool
	table   *table
	queued  []Row // read while looking for the format
}

// maxTitle is how many lines may stand above a header.
const maxTitle = 30

// NewReader finds out the input's format. With plain, each line is the column "text".
func NewReader(r io.Reader, plain bool, columns Columns) (*Reader, error) {
	text, err := NewText(r, !plain)
	if err != nil {
		return nil, err
	}
	reader := &Reader{text: text, columns: columns, plain: plain}
	if plain {
		return reader, nil
	}
	var closest []string
	for len(reader.queued) < maxTitle {
		row, err := reader.nextJSON()
		switch {
		case errors.Is(err, io.EOF) && reader.queued == nil:
			return reader, nil
		case errors.Is(err, io.EOF):
			return nil, noHeader(columns, closest, reader.queued[0])
		case err != nil:
			return nil, err
		case row.Err != nil && reader.queued == nil && !text.beganWithBrace:
			return nil, fmt.Errorf("line %d: %w", row.Line, row.Err)
		}
		reader.queued = append(reader.queued, row)
		if strings.TrimSpace(reader.queued[0].json) == "[" {
			return nil, noHeader(columns, nil, reader.queued[0])
		}
		if strings.HasPrefix(strings.TrimSpace(row.json), "{") || row.Err != nil && text.beganWithBrace {
			return reader, nil // any lines above are rows that fail
		}
		table, err := newTable(row.json, columns)
		if len(table.known()) > len(closest) {
			closest = table.known()
		}
		if len(table.known()) > 0 && columns.missing(table.names) == nil {
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", row.Line, err)
			}
			reader.table, reader.queued = table, nil
			return reader, nil
		}
	}
	return nil, noHeader(columns, closest, reader.queued[0])
}

func noHeader(columns Columns, closest []string, first Row) error {
	if strings.HasPrefix(strings.TrimSpace(first.json), "[") {
		return errors.New("the input is a JSON array; give one object on each line")
	}
	if missing := columns.missing(closest); closest != nil && missing != nil {
		return fmt.Errorf("the header has no column named %s", strings.Join(missing, " or "))
	}
	hint := ""
	if slices.Contains(columns.Known, "text") {
		hint = "; for plain lines of text, use --lines"
	}
	return fmt.Errorf("the input is neither JSON Lines nor a table whose header names the columns (%s)%s", strings.Join(columns.Known, ", "), hint)
}

// Next returns the next row, or io.EOF. Call Finish on it before use.
func (r *Reader) Next() (Row, error) {
	switch {
	case len(r.queued) > 0:
		row := r.queued[0]
		r.queued = r.queued[1:]
		return row, nil
	case r.plain:
		line, bad, err := r.text.Line()
		return Row{Line: r.text.number, Fields: []Field{{"text", line}}, Err: bad}, err
	case r.table != nil:
		return r.table.next(r.text)
	}
	return r.nextJSON()
}

func (r *Reader) nextJSON() (Row, error) {
	for {
		line, bad, err := r.text.Line()
		if line = strings.TrimPrefix(line, "\ufeff"); err != nil || bad != nil || strings.TrimSpace(line) != "" {
			return Row{Line: r.text.number, json: line, Err: bad}, err
		}
	}
}

// Finish does the part of reading a row that may run on any goroutine.
func (r *Reader) Finish(row *Row) {
	if row.json != "" {
		row.Err = row.parseJSON(r.columns.Known)
		row.json = ""
	}
}

func columnName(cell string) string { return strings.ToLower(strings.TrimSpace(cell)) }
