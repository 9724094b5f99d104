package rows

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var columns = Columns{Known: []string{"text", "sig"}, Needed: [][]string{{"text"}, {"sig"}}}

// readAll describes each row, and then any error that ended the input.
func readAll(input string, plain bool) (out []string) {
	r, err := NewReader(strings.NewReader(input), plain, columns)
	for err == nil {
		var row Row
		if row, err = r.Next(); err != nil {
			break
		}
		if r.Finish(&row); row.Err != nil {
			out = append(out, fmt.Sprintf("line %d: %v", row.Line, row.Err))
			continue
		}
		text, _ := row.Get("text")
		sig, _ := row.Get("sig")
		out = append(out, row.ID+"|"+text+"|"+sig)
	}
	if !errors.Is(err, io.EOF) {
		out = append(out, "stopped: "+err.Error())
	}
	return out
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, s string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(s)
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const table = "id,text,sig\n1,\"é, \"\"x\"\"\ny\",0a\n2, b ,0b\n"
	const json = `{"id":"1","text":"é, \"x\"\ny","sig":"0a"}` + "\n" + `{"Sig":"0b","other":5,"TEXT":" b ","id":"2"}` + "\n"
	want := []string{"\"1\"|é, \"x\"\ny|0a", `"2"| b |0b`}
	separated := func(by string) string { return strings.ReplaceAll(strings.ReplaceAll(table, ",", by), "é"+by, "é,") }
	for _, clean := range []string{table, json, separated(";"), separated("\t"), separated("|"), "sep=;\n" + separated(";"),
		"Signed text, December\n,,\n\n" + table + ",,\n", strings.Replace(table, "id,text,sig", `"ID", Text ,SIG,,`, 1)} {
		for _, input := range []string{clean, "\ufeff" + clean, "\n" + clean + "\n \n", strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
			utf16(unicode.LittleEndian, unicode.UseBOM, clean), utf16(unicode.BigEndian, unicode.UseBOM, clean), utf16(unicode.LittleEndian, unicode.IgnoreBOM, clean)} {
			assert.Equal(t, want, readAll(input, false), "%q", input)
		}
	}
}

func TestLinesKeepEverythingButTheirEnds(t *testing.T) {
	assert.Equal(t, []string{"| a |", "||", "|\ufeffb\rc\xff|", "|\r|", "|d\r|"}, readAll("\ufeff a \r\n\n\ufeffb\rc\xff\n\r\r\nd\r", true))
	assert.Empty(t, readAll("", true))
}

func TestAmbiguousRowsNameTheirLineAndCause(t *testing.T) {
	const good = "\n" + `{"text":"t","sig":"s"}`
	long := strings.Repeat("x", 3*MaxRow)
	for input, cause := range map[string]string{
		`{"sig":12}` + good:              "line 1: sig is a JSON number",
		`{"sig":"a","SIG":"b"}` + good:   "line 1: two fields are named sig",
		`{"text":"\ud800"}` + good:       "line 1: text has half of a UTF-16",
		`{"text":["a"]}` + good:          "line 1: text is not a string",
		`{"text":"a"} {}` + good:         "line 1: the row is not one JSON object",
		"oops" + good:                    "line 1: the row is not one JSON object",
		`{"text":"` + long + `"}` + good: "line 1: the row is longer than",
		"text,sig\n" + long + ",s\nt,s":  "line 2: the row is longer than",
		"text,sig\n\na,b,c\nt,s":         "line 3: the row has 3 cells",
		"text,sig\n\xe9,b\nt,s":          "line 2: the row is not valid UTF-8",
		"text,sig\n\"a\"b,c\nt,s":        "line 2: the row's quotes do not match",
	} {
		rows := readAll(input, false)
		require.Len(t, rows, 2, cause)
		assert.Contains(t, rows[0], cause)
		assert.Equal(t, "|t|s", rows[1], "the next row goes on")
	}
	for input, cause := range map[string]string{
		"text,sig,Sig\na,b,c": "line 1: two columns are named sig", "text,other\na,b": "no column named sig", "a\nb": "use --lines",
		"[1, 2]": "JSON array", "[\n{}\n]": "JSON array", "text,sig\n\"a,b\nc,d": "line 2: a quoted cell is not closed", long: "line 1: the row is longer",
	} {
		assert.Contains(t, strings.Join(readAll(input, false), "\n"), "stopped: ")
		assert.Contains(t, strings.Join(readAll(input, false), "\n"), cause)
	}
}

func TestHex(t *testing.T) {
	for _, text := range []string{"0abcde", "0ABCDE", "abcde", "0xABCDE", "0X0abcde", "0a:bc:de", " 0a bc\u00a0de\n", "0x0a 0xbc 0xde", "a:bc:de", "0a:bc:\n    de"} {
		got, err := Hex(text)
		assert.NoError(t, err, text)
		assert.Equal(t, []byte{0x0a, 0xbc, 0xde}, got, text)
	}
	for text, cause := range map[string]string{"1.2E+15": "spreadsheet", "1,2E+15": "spreadsheet", "1E+5": "spreadsheet", "12.0": "spreadsheet",
		"-5": "negative", "0x": "not hex", "secret": "not hex", "aa:b:cc": "two ways", "0x1 0x2": "two ways"} {
		_, err := Hex(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func FuzzReader(f *testing.F) {
	f.Add("text;sig\n\"a\n\";b\n")
	f.Add(`{"id":[1],"text":"\u00e9"}`)
	f.Add("\xff\xfet\x00")
	f.Fuzz(func(t *testing.T, input string) {
		require.LessOrEqual(t, len(readAll(input, false)), len(input)+1)
		if data, err := Hex(input); err == nil {
			require.LessOrEqual(t, len(data), (len(input)+1)/2)
		}
	})
}
