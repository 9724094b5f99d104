package command

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// Manifest lists files and the contents of folders, as the rows that Sign answers with a manifest.
type Manifest struct {
	// Output, if set, is the file that the manifest goes to, which cannot hold its own signature.
	Output fs.FileInfo
	// Skipped hears of what is left out.
	Skipped func(path, reason string)

	Rows  []byte // JSON Lines
	Bytes int64  // of all files
	seen  map[string]bool
}

// Add adds a file, or all files in a folder and below it, in the order of their names. A link to a file counts
// as that file. One to a folder is followed only if it is the path itself, so the search ends.
func (m *Manifest) Add(path string) error {
	info, err := os.Stat(path)
	switch {
	case strings.Contains(path, "\x00"):
		return errors.New("a path has a NUL in it; give one path on each line")
	case err != nil:
		return errors.New(Printable(path) + ": " + fileFailure(err))
	case info.IsDir():
		return m.addFolder(path)
	case !info.Mode().IsRegular():
		return errors.New(Printable(path) + " is neither a regular file nor a folder")
	}
	m.AddFile(path, info)
	return nil
}

func (m *Manifest) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := strings.TrimRight(filepath.ToSlash(folder), "/") + "/" + entry.Name() // filepath.Join would undo a link's ".."
		switch info, errStat := os.Stat(path); {
		case err != nil:
		case entry.IsDir():
			err = m.addFolder(path)
		case errStat != nil || info.Mode().IsRegular(): // a link to nothing fails as a row
			m.AddFile(path, info)
		case info.IsDir():
			m.Skipped(path, "it is a link to a folder")
		default:
			m.Skipped(path, "it is not a regular file")
		}
	}
	return err
}

// doubledSlashes shortens a path only in ways that no link can change the meaning of.
var doubledSlashes = strings.NewReplacer("/./", "/", "//", "/")

// AddFile adds one file, unless it has been added. Its info is nil if it is missing.
func (m *Manifest) AddFile(path string, info fs.FileInfo) {
	path = filepath.ToSlash(path)
	for strings.HasPrefix(path, "./") {
		path = strings.TrimLeft(path[len("./"):], "/")
	}
	same := doubledSlashes.Replace(path)
	switch {
	case m.seen[same]:
		return
	case m.seen == nil:
		m.seen = map[string]bool{}
	}
	m.seen[same] = true
	if os.SameFile(info, m.Output) {
		m.Skipped(path, "it is this manifest")
		return
	}
	if info != nil {
		m.Bytes += info.Size()
	}
	m.Rows = append(appendFileName(append(m.Rows, '{'), path), "}\n"...)
}

// exactFileColumn holds, in hex, a name that is not UTF-8. JSON has no string for that.
const exactFileColumn = "file_hex"

// appendFileName appends the members that name a file. They are ASCII, since a shell on Windows
// may pass the output through another encoding.
func appendFileName(text []byte, name string) []byte {
	text = append(appendName(text, "file"), '"')
	for _, unit := range utf16.Encode([]rune(name)) {
		switch {
		case unit == '"' || unit == '\\':
			text = append(text, '\\', byte(unit))
		case ' ' <= unit && unit <= '~':
			text = append(text, byte(unit))
		default:
			text = fmt.Appendf(text, `\u%04x`, unit)
		}
	}
	if text = append(text, '"'); !utf8.ValidString(name) {
		text = appendHexMember(append(text, ','), exactFileColumn, []byte(name))
	}
	return text
}

// parseFileName sets the file of an item, if its row names one.
func parseFileName(row *rows.Row, it *item) error {
	it.file, _ = row.Get("file")
	if value(row, exactFileColumn) == "" {
		return nil
	}
	exact, err := hexColumn(row, exactFileColumn)
	if err != nil {
		return err
	}
	if !slices.Equal([]rune(string(exact)), []rune(it.file)) { // or a reader of the manifest would see another file
		return errors.New(exactFileColumn + " and file name different files")
	}
	it.file = string(exact)
	return nil
}

// Printable quotes a name or a message if a terminal would not show it as it is.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return text
	}
	return strconv.Quote(text)
}
