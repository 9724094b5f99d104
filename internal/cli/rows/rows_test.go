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

var columns = Columns{Known: []string{"text", "sig"}, Needed: [][]string{{"text"}, {"sig"}}, Advice: "use --lines"}

// readAll describes each row, and then any error that ended the input.
func readAll(input string, plain bool) (out []string) {
	r, err := NewReader(strings.NewReader(input), plain, columns)
	finisher := Finisher{Reader: r}
	for err == nil {
		var row Row
		if err = r.Next(&row); err != nil {
			break
		}
		if finisher.Finish(&row); row.Err != nil {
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

func TestASpaceAroundEachSeparatorIsNoPartOfACell(t *testing.T) {
	const table = "id_text_sig\n1_hello_0a\n2_\"a, b | \"\"c\"\", \nd, e\"_\"0b\"\n3_ two _\n4__5\" disk\n"
	want := []string{`"1"|hello|0a`, "\"2\"|a, b | \"c\", \nd, e|0b", `"3"| two |`, `"4"||5" disk`}
	for _, separator := range []string{",", ", ", "; ", "\t "} {
		assert.Equal(t, want, readAll(strings.ReplaceAll(table, "_", separator), false), "%q", separator)
	}
	for _, input := range []string{"id,  text,  sig\n1,  a b,  c", "id, text, sig, \"x,y\"\n1, a b, c, d", "id,, text, sig\n1,, a b, c", "id,\ttext,\tsig\n1,\ta b,\tc",
		"id,\u00a0text,\u00a0sig\n1,\u00a0a b,\u00a0c", "| id | text | sig |\n| 1  | a b  | c   |", "id | text   | sig\n1  | \"a b\"  | c", "id ;text ;sig\n1 ;a b ;c"} {
		assert.Equal(t, []string{`"1"|a b|c`}, readAll(input, false), input)
	}
	assert.Equal(t, []string{"| a|b", "|c|d"}, readAll("\"text\", \"sig\",\n a, b\nc,d", false))
	assert.Equal(t, []string{`"1"| a| b`}, readAll("id,text, sig\n1, a, b", false), "not after each")
}

func TestLinesKeepEverythingButTheirEnds(t *testing.T) {
	assert.Equal(t, []string{"| a |", "||", "|\ufeffb\rc\xff|", "|\r|", "|d\r|"}, readAll("\ufeff a \r\n\n\ufeffb\rc\xff\n\r\r\nd\r", true))
	assert.Empty(t, readAll("", true))
}

func TestAmbiguousRowsNameTheirLineAndCause(t *testing.T) {
	const good = "\n" + `{"text":"t","sig":"s"}`
	long := strings.Repeat("x", 3*MaxRow)
	for input, cause := range map[string]string{
		`{"sig":12}` + good:               "line 1: sig is a JSON number",
		`{"sig":"a","SIG":"b"}` + good:    "line 1: two fields are named sig",
		`{"text":"\ud800"}` + good:        "line 1: text has half of a UTF-16",
		`{"text":"\\ufffd\ud800"}` + good: "line 1: text has half of a UTF-16",
		`{"text":["a"]}` + good:           "line 1: text is not a string",
		`{"text":"a"} {}` + good:          "line 1: the row is not one JSON object",
		"oops" + good:                     "line 1: the row is not one JSON object",
		`{"text":"` + long + `"}` + good:  "line 1: the row is longer than",
		"text,sig\n" + long + ",s\nt,s":   "line 2: the row is longer than",
		"text,sig\n\na,b,c\nt,s":          "line 3: the row has 3 cells",
		"text,sig\n\xe9,b\nt,s":           "line 2: the row is not valid UTF-8",
		"text,sig\n\"a\"b,c\nt,s":         "line 2: the row's quotes do not match",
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

func TestQuoting(t *testing.T) {
	quotes := func(line int) string { return fmt.Sprintf("line %d: %v", line, errQuotes) }
	for name, c := range map[string]struct {
		body string
		want []string
	}{
		"a quote in a row with no quoted cell": {`5" disk,a"`, []string{`|5" disk|a"`}},
		"line ends and blank lines in a cell":  {"\"a\r\n\r\n\nb\rc\",s", []string{"|a\n\n\nb\rc|s"}},
		"the empty message":                    {"\"\"\n\"\",\"\"\n,\n", []string{"||"}},
		"line numbers below a tall row":        {"\"a\n\nb\",s\n\n\"c\"d,s", []string{"|a\n\nb|s", quotes(6)}},
		"a bare quote beside a quoted cell":    {"5\",\"s\"\nt,s", []string{quotes(2), "|t|s"}},
		"a tall cell after a mistake":          {"\"a\"b,\"c\nno,row\nd\"\nt,s", []string{quotes(2), "|t|s"}},
		"a mistake between two tall cells":     {"\"a\n,\"b,\"c\nno,row\"\nt,s", []string{quotes(2), "|t|s"}},
		"a row full of mistakes":               {strings.Repeat(`"a"b,`, MaxRow/5) + "\nt,s", []string{quotes(2), "|t|s"}},
		"an open cell after a mistake":         {"\"a\"b,\"c\nt,s", []string{"stopped: line 2: a quoted cell is not closed within 1048576 bytes"}},
	} {
		assert.Equal(t, c.want, readAll("text,sig\n"+c.body, false), name)
	}
}

func TestQuotedRowOfTheGreatestSize(t *testing.T) {
	text := strings.Repeat("x\n", (MaxRow-len(`"",s`))/2)
	assert.Equal(t, []string{"|" + text + "|s"}, readAll("text,sig\n\""+text+`",s`, false))
	assert.Equal(t, []string{"stopped: line 2: a quoted cell is not closed within 1048576 bytes"}, readAll("text,sig\n\"x"+text+`",s`, false))
}

// endless is input that repeats a byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestEndlessRowsAreRefused(t *testing.T) {
	next := func(start string, filler endless) (Row, error) {
		r, err := NewReader(io.MultiReader(strings.NewReader("text,sig\n"+start), filler), false, columns)
		require.NoError(t, err)
		var row Row
		err = r.Next(&row)
		return row, err
	}
	_, err := next(`"`, '\n')
	assert.ErrorIs(t, err, errUnclosed)
	_, err = next(`"a"b,"`, '\n')
	assert.ErrorIs(t, err, errUnclosed)
	row, err := next(`"`, 'x')
	require.NoError(t, err)
	assert.ErrorIs(t, row.Err, errLong)
}

func TestLFAmongLinesThatEndInCR(t *testing.T) {
	input := io.MultiReader(strings.NewReader("text,sig\r\""), strings.NewReader("a\nb\",s\r\"c\",s\nlost,s\r"))
	r, err := NewReader(input, false, columns)
	require.NoError(t, err)
	var row Row
	require.NoError(t, r.Next(&row))
	assert.Equal(t, []Cell{{"text", "a\nb"}, {"sig", "s"}}, row.Cells)
	require.NoError(t, r.Next(&row))
	assert.ErrorIs(t, row.Err, errLineEnds)
}

func TestHex(t *testing.T) {
	for _, text := range []string{"0abcde", "0ABCDE", "abcde", "0xABCDE", "0X0abcde", "0a:bc:de", " 0a bc\u00a0de\n", "0x0a 0xbc 0xde", "a:bc:de", "0a:bc:\n    de"} {
		got, err := Hex(nil, text)
		assert.NoError(t, err, text)
		assert.Equal(t, []byte{0x0a, 0xbc, 0xde}, got, text)
	}
	for text, cause := range map[string]string{"1.2E+15": "spreadsheet", "1,2E+15": "spreadsheet", "1E+5": "spreadsheet", "12.0": "spreadsheet",
		"-5": "negative", "0x": "not hex", "secret": "not hex", "aa:b:cc": "two ways", "0x1 0x2": "two ways"} {
		_, err := Hex(nil, text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func FuzzReader(f *testing.F) {
	f.Add("text;sig\n\"a\n\";b\n")
	f.Add(`{"id":[1],"text":"\u00e9"}`)
	f.Add("\xff\xfet\x00")
	f.Fuzz(func(t *testing.T, input string) {
		require.LessOrEqual(t, len(readAll(input, false)), len(input)+1)
		if data, err := Hex(nil, input); err == nil {
			require.LessOrEqual(t, len(data), (len(input)+1)/2)
		}
	})
}

// Rows share the memory of their input, so all of that must count towards the limit on a block.
func TestARowsSizeCoversWhatIsIgnored(t *testing.T) {
	r, err := NewReader(strings.NewReader("text,sig,other\n\n\n\nt,s,"+strings.Repeat("x", 1000)), false, columns)
	require.NoError(t, err)
	var row Row
	require.NoError(t, r.Next(&row))
	assert.Equal(t, 3+1005, row.Size)
}
