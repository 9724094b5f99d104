package setup

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// errUnknownFormat is the fault of a file that starts like none of the formats.
var errUnknownFormat = errors.New("it is not a shared library")

// A format of shared library. Content decides, not the system: Wine loads ELF files as DLLs.
type format struct {
	magic string
	// extent returns the size that a file must have at least, going by its headers.
	extent func(io.ReaderAt) (uint64, error)
}

var formats = []format{
	{elf.ELFMAG, elfExtent},
	{"\xcf\xfa\xed\xfe", machoExtent},
	{"\xca\xfe\xba\xbe", universalExtent},
	{"MZ", peExtent},
}

func damaged(path string, fault error) error { return fmt.Errorf("%s is damaged: %w", path, fault) }

// checkWhole fails unless the regular file at path is a shared library with all the bytes that its
// headers promise. A loader maps those without looking, and the process gets SIGBUS if one is missing.
func checkWhole(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return damaged(path, errors.New("it is empty"))
	}
	start, err := io.ReadAll(io.LimitReader(file, int64(len(elf.ELFMAG)))) // no magic is longer
	if err != nil {
		return err
	}
	for _, f := range formats {
		shared := min(len(start), len(f.magic)) // the cut may be inside the magic
		if !strings.HasPrefix(f.magic, string(start[:shared])) {
			continue
		}
		extent, err := f.extent(file)
		if err != nil {
			return damaged(path, fmt.Errorf("it is cut short or garbled (%d bytes): %w", info.Size(), err))
		}
		if extent > uint64(info.Size()) {
			return damaged(path, fmt.Errorf("it is cut short (%d bytes of %d)", info.Size(), extent))
		}
		return nil
	}
	return damaged(path, errUnknownFormat)
}

func elfExtent(r io.ReaderAt) (extent uint64, err error) {
	file, err := elf.NewFile(r) // reads the table of sections, which usually ends the file
	if err != nil {
		return 0, err
	}
	for _, segment := range file.Progs {
		extent = max(extent, segment.Off+segment.Filesz)
	}
	return extent, nil
}

func machoExtent(r io.ReaderAt) (extent uint64, err error) {
	file, err := macho.NewFile(r)
	if err != nil {
		return 0, err
	}
	for _, load := range file.Loads {
		if segment, ok := load.(*macho.Segment); ok {
			extent = max(extent, segment.Offset+segment.Filesz)
		}
	}
	return extent, nil
}

func universalExtent(r io.ReaderAt) (extent uint64, err error) {
	file, err := macho.NewFatFile(r)
	if err != nil {
		return 0, err
	}
	for _, image := range file.Arches {
		extent = max(extent, uint64(image.Offset)+uint64(image.Size))
	}
	return extent, nil
}

func peExtent(r io.ReaderAt) (extent uint64, err error) {
	file, err := pe.NewFile(r)
	if err != nil {
		return 0, err
	}
	for _, section := range file.Sections {
		extent = max(extent, uint64(section.Offset)+uint64(section.Size))
	}
	return extent, nil
}

// imports returns the names of the libraries that an ELF file needs. Of the other formats the
// cache holds only wgpu-native, which brings no library with it.
func imports(path string) ([]string, error) {
	file, err := elf.Open(path)
	if _, otherFormat := errors.AsType[*elf.FormatError](err); otherFormat {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return file.ImportedLibraries()
}
