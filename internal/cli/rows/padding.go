package rows

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
)

// padding is white space that a header has at each of its separators. The rows have it too, and it
// is no part of their cells.
type padding struct {
	before, after bool
	// single is set if what comes after is always one space. A second one then belongs to the cell.
	single bool
}

var quotedText = regexp.MustCompile(`"[^"]*"`)

func (s *splitter) isPadding(r rune) bool { return unicode.IsSpace(r) && r != rune(s.separator[0]) }

func (s *splitter) notePadding(header string) {
	cells := strings.Split(quotedText.ReplaceAllString(header, "name"), s.separator)
	last := len(cells) - 1
	for last > 0 && !isFilled(cells[last]) {
		last--
	}
	var starts, ends, paddedStarts, paddedEnds, singles int
	for i, cell := range cells {
		name := strings.TrimSpace(cell)
		if name == "" {
			continue
		}
		left, right, _ := strings.Cut(cell, name)
		if i > 0 {
			starts, paddedStarts = starts+1, paddedStarts+min(len(left), 1)
		}
		if i > 0 && left == " " {
			singles++
		}
		if i < last {
			ends, paddedEnds = ends+1, paddedEnds+min(len(right), 1)
		}
	}
	s.padding = padding{before: ends > 0 && paddedEnds == ends, after: starts > 0 && paddedStarts == starts, single: singles == starts}
}

// tighten drops a line's padding. The line may go on with a quoted cell.
func (s *splitter) tighten(line string, inQuotes bool) string {
	if !s.before && !s.after {
		return line
	}
	tight, cellStart, quotedCell := make([]byte, 0, len(line)), 0, inQuotes
	for line != "" {
		c := line[0]
		line = line[1:]
		switch {
		case c == '"' && (quotedCell || len(tight) == cellStart):
			quotedCell, inQuotes = true, !inQuotes
		case c == s.separator[0] && !inQuotes:
			if s.before {
				tight = bytes.TrimRightFunc(tight, s.isPadding)
			}
			if s.after && s.single {
				line = strings.TrimPrefix(line, " ")
			} else if s.after {
				line = strings.TrimLeftFunc(line, s.isPadding)
			}
			cellStart, quotedCell = len(tight)+1, false
		}
		tight = append(tight, c)
	}
	return string(tight)
}
