// Package rows reads the command line's input as people save it: JSON Lines, a table with a
// header, or plain lines. Whatever could be read in two ways is an error that names its line.
package rows

import (
	"slices"
	"strings"
)

// idColumn passes from a row to its line of output, whatever the command.
const idColumn = "id"

// Row is one item of input.
type Row struct {
	Line  int    // where the row starts, counted from 1
	Cells []Cell // only those of known columns
	ID    string // the column id as JSON, or ""
	Err   error  // why the row cannot be used

	// Size is about how many bytes of input the row keeps in memory.
	Size int

	unparsed string // a plain line, or one of JSON, that waits for a Finisher
}

// Cell is what a row has in one column. The value may be empty.
type Cell struct{ Column, Value string }

// Get returns the value of a column, and whether the row has that column.
func (r *Row) Get(column string) (string, bool) {
	for _, cell := range r.Cells {
		if cell.Column == column {
			return cell.Value, true
		}
	}
	return "", false
}

// Columns says what a command reads. Other columns are ignored.
type Columns struct {
	Known []string
	// Needed lists what a header must have: one name from each entry.
	Needed [][]string
	// Advice, if set, is for input that is neither JSON Lines nor a table.
	Advice string
}

// reads reports whether a column is read, and not ignored.
func (c Columns) reads(name string) bool {
	return name == idColumn || slices.Contains(c.Known, name)
}

// missing returns the first entry of Needed that names do not meet, or nil.
func (c Columns) missing(names []string) []string {
	isPresent := func(name string) bool { return slices.Contains(names, name) }
	for _, choices := range c.Needed {
		if !slices.ContainsFunc(choices, isPresent) {
			return choices
		}
	}
	return nil
}

// columnName returns the column that a cell of a header, or the name of a JSON member, stands for.
func columnName(written string) string { return strings.ToLower(strings.TrimSpace(written)) }

func isFilled(text string) bool { return strings.TrimSpace(text) != "" }
