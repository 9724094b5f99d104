package rows

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// separators are those that a table may have. Of two that suit a header equally, the earlier counts.
const separators = ",\t;|"

// table reads the rows below a header.
type table struct {
	*splitter
	columns   []string // one for each cell of the header; "" for a column that is ignored
	cellCount int      // of a full Row: the known columns but id
}

// newTable reads a line as a header, with the separator that finds the most known columns.
func newTable(header string, columns Columns) *table {
	var best *table
	for _, separator := range separators {
		t := &table{splitter: newSplitter(separator, header)}
		cells, _ := t.split(header, nil) // with the wrong separator, quotes need not match
		for _, cell := range cells {
			name := strings.Trim(columnName(cell), `"`) // quotes remain if a space comes first
			if !columns.reads(name) {
				name = ""
			}
			if name != "" && name != idColumn {
				t.cellCount++
			}
			t.columns = append(t.columns, name)
		}
		if best == nil || len(t.knownColumns()) > len(best.knownColumns()) {
			best = t
		}
	}
	return best
}

func (t *table) knownColumns() []string {
	return slices.DeleteFunc(slices.Clone(t.columns), func(name string) bool { return name == "" })
}

// next returns the next row that is not blank.
func (t *table) next(lines *lineReader) (Row, error) {
	for {
		var first line
		err := lines.next(&first)
		if err != nil {
			return Row{}, err
		}
		if first.damage != nil {
			return Row{Line: first.number, Err: first.damage}, nil
		}
		cells, err := t.split(first.text, lines)
		switch {
		case errors.Is(err, errQuotes) || errors.Is(err, errLineEnds):
			return Row{Line: first.number, Err: err}, nil
		case errors.Is(err, errUnclosed):
			return Row{}, fmt.Errorf("line %d: %w within %d bytes", first.number, err, MaxRow)
		case err != nil:
			return Row{}, err
		}
		// A table of one column writes the empty message as "".
		if slices.ContainsFunc(cells, isFilled) || first.text == `""` {
			return t.row(first.number, cells), nil
		}
	}
}

// row puts cells under their columns. A row that fails still gets its id.
func (t *table) row(line int, cells []string) Row {
	row := Row{Line: line, Cells: make([]Cell, 0, t.cellCount)}
	width := min(len(cells), len(t.columns))
	if slices.ContainsFunc(cells[width:], isFilled) {
		row.Err = fmt.Errorf("the row has %d cells and the header %d; quote a cell that has %q in it",
			len(cells), len(t.columns), t.separator)
	}
	for i, cell := range cells[:width] {
		switch column := t.columns[i]; {
		case column == "":
			continue
		case !utf8.ValidString(cell):
			row.Err = errUTF8
		case column == idColumn:
			id, _ := json.Marshal(cell) // every string has a JSON form
			row.ID = string(id)
		default:
			row.Cells = append(row.Cells, Cell{column, cell})
		}
	}
	return row
}
