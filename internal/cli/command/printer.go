package command

import (
	"encoding/base64"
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
	command *Command
	hinted  bool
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

// appendLine appends the answer to one row. Results and the id need no escapes, so only an error
// goes through encoding/json, which allocates.
func (p *printer) appendLine(text []byte, row *rows.Row, it *item) []byte {
	c := p.command
	text = append(text, '{')
	if row.ID != "" {
		text = appendName(text, "id")
		text = append(text, row.ID...)
		text = append(text, ',')
	}
	if c.manifest {
		text = append(appendFileName(text, it.file), ',')
	}
	if it.err == nil || c.verifies && isInvalid(it.err) {
		return append(c.answer(text, it), "}\n"...)
	}
	cause := it.err.Error()
	if !c.manifest {
		cause = fmt.Sprintf("line %d: %s", row.Line, cause)
	}
	message, _ := json.Marshal(cause) // every string has a JSON form
	return append(append(appendName(text, "error"), message...), "}\n"...)
}

// appendName begins a JSON member.
func appendName(text []byte, name string) []byte {
	text = append(text, '"')
	text = append(text, name...)
	return append(text, `":`...)
}

func appendHexMember(text []byte, name string, value []byte) []byte {
	text = append(appendName(text, name), '"')
	return append(hex.AppendEncode(text, value), '"')
}

// inHex returns the answer of a command whose result is one member.
func inHex(name string) func([]byte, *item) []byte {
	return func(text []byte, it *item) []byte { return appendHexMember(text, name, it.result) }
}

// asBinary is inHex for a signature or a ciphertext.
func (f Flags) asBinary(name string) func([]byte, *item) []byte {
	if !f.Base64 {
		return inHex(name)
	}
	return func(text []byte, it *item) []byte {
		text = append(appendName(text, name), '"')
		return append(base64.StdEncoding.AppendEncode(text, it.result), '"')
	}
}

// remark names each file that has failed, and gives the first hint that there is.
func (p *printer) remark(b *block) {
	c := p.command
	for i := range b.items {
		it := &b.items[i]
		if it.err == nil || c.Remark == nil {
			continue
		}
		if it.file != "" {
			c.Remark(Printable(it.file) + ": " + fileFailure(it.err))
		}
		if !p.hinted && c.hint != nil && isInvalid(it.err) {
			if hint := c.hint(it); hint != "" {
				c.Remark(fmt.Sprintf("line %d: %s", b.rows[i].Line, hint))
				p.hinted = true
			}
		}
	}
}
