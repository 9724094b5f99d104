package command

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// printBuffers is how many grains of rows are formatted at once. It is enough for many cores,
// and holds the text of only a quarter of the largest block.
const printBuffers = 64

// printer writes blocks as JSON Lines.
type printer struct {
	out     io.Writer
	output  string // the JSON member that holds the result
	buffers [printBuffers][]byte
}

// print formats a block on all cores, a part at a time.
func (p *printer) print(b *block) error {
	const partRows = printBuffers * grain
	for start := 0; start < len(b.items); start += partRows {
		count := min(len(b.items)-start, partRows)
		parallel.Blocks(count, grain, func(lo, hi int) {
			text := p.buffers[lo/grain][:0]
			for i := start + lo; i < start+hi; i++ {
				text = p.appendLine(text, &b.rows[i], &b.items[i])
			}
			p.buffers[lo/grain] = text
		})
		for lo := 0; lo < count; lo += grain {
			if _, err := p.out.Write(p.buffers[lo/grain]); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendLine appends the answer to one row. Hex and the id need no escapes, so only an error
// goes through encoding/json, which allocates.
func (p *printer) appendLine(text []byte, row *rows.Row, it *item) []byte {
	text = append(text, '{')
	if row.ID != "" {
		text = appendName(text, "id")
		text = append(text, row.ID...)
		text = append(text, ',')
	}
	switch {
	case p.output == outputVerdict && it.err == nil:
		text = appendName(text, outputVerdict)
		text = append(text, "true"...)
	case p.output == outputVerdict && isInvalid(it.err):
		text = appendName(text, outputVerdict)
		text = append(text, "false"...)
	case it.err != nil:
		message, _ := json.Marshal(fmt.Sprintf("line %d: %v", row.Line, it.err)) // every string has a JSON form
		text = appendName(text, "error")
		text = append(text, message...)
	default:
		text = appendName(text, p.output)
		text = append(text, '"')
		text = hex.AppendEncode(text, it.result)
		text = append(text, '"')
	}
	return append(text, "}\n"...)
}

// appendName begins a JSON member.
func appendName(text []byte, name string) []byte {
	text = append(text, '"')
	text = append(text, name...)
	return append(text, `":`...)
}
