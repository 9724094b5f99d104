package rows

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// table reads CSV or TSV below a header.
type table struct {
	separator string
	names     []string // "" for a column that is ignored
}

// newTable reads a header with the separator that finds the most known columns.
func newTable(header string, columns Columns) (*table, error) {
	best := &table{separator: ","}
	for _, separator := range []string{",", "\t", ";", "|"} {
		t := &table{separator: separator}
		cells, _ := t.split(header)
		for _, cell := range cells {
			name := strings.Trim(columnName(cell), `"`)
			if name != "id" && !slices.Contains(columns.Known, name) {
				name = ""
			}
			t.names = append(t.names, name)
		}
		if len(t.known()) > len(best.known()) {
			best = t
		}
	}
	for i, name := range best.names {
		if name != "" && slices.Index(best.names, name) < i {
			return best, fmt.Errorf("two columns are named %s", name)
		}
	}
	return best, nil
}

func (t *table) known() []string {
	return slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return name == "" })
}

func (t *table) split(record string) ([]string, error) {
	if !strings.HasPrefix(record, `"`) && !strings.Contains(record, t.separator+`"`) {
		return strings.Split(record, t.separator), nil
	}
	reader := csv.NewReader(strings.NewReader(record))
	reader.Comma = rune(t.separator[0])
	cells, err := reader.Read()
	if err != nil {
		return nil, errors.New(`the row's quotes do not match; write a quote inside a quoted cell as ""`)
	}
	return cells, nil
}

// open reports whether a quoted cell is open at the end of a line, given whether one was at its start.
func (t *table) open(line string, open bool) bool {
	opens := !open // whether a quote here would open a cell, or continue one as the second of a pair
	for i := range len(line) {
		switch {
		case line[i] == '"' && open:
			open, opens = false, true
		case line[i] == '"' && opens:
			open = true
		default:
			opens = line[i] == t.separator[0]
		}
	}
	return open
}

// record returns the lines of the next row.
func (t *table) record(text *Text) (record string, bad, err error) {
	line, bad, err := text.Line()
	if !t.open(line, false) {
		return line, bad, err
	}
	first, lines, size := text.number, []string{line}, len(line)
	for open := true; open; open = t.open(line, true) {
		line, bad, err = text.Line()
		if size += len(line) + 1; errors.Is(err, io.EOF) || bad != nil || size > MaxRow {
			// Where the next row starts is now unknown.
			return "", nil, fmt.Errorf("line %d: a quoted cell is not closed within %d bytes", first, MaxRow)
		} else if err != nil {
			return "", nil, err
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), nil, nil
}

func (t *table) next(text *Text) (Row, error) {
	isFilled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	for {
		row := Row{Line: text.number + 1}
		record, bad, err := t.record(text)
		var cells []string
		if row.Err = bad; bad == nil {
			cells, row.Err = t.split(record)
		}
		if err != nil || row.Err != nil {
			return row, err
		}
		if !slices.ContainsFunc(cells, isFilled) && record != `""` {
			continue
		}
		if len(cells) > len(t.names) && slices.ContainsFunc(cells[len(t.names):], isFilled) {
			row.Err = fmt.Errorf("the row has %d cells and the header %d; quote a cell that has %q in it", len(cells), len(t.names), t.separator)
		}
		for i, cell := range cells[:min(len(cells), len(t.names))] {
			switch name := t.names[i]; {
			case name == "":
			case !utf8.ValidString(cell):
				row.Err = errUTF8
			case name == "id":
				id, _ := json.Marshal(cell)
				row.ID = string(id)
			default:
				row.Fields = append(row.Fields, Field{name, cell})
			}
		}
		return row, nil
	}
}
