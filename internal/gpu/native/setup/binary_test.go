package setup

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encode(order binary.ByteOrder, values ...any) []byte {
	var out bytes.Buffer
	for _, value := range values {
		if err := binary.Write(&out, order, value); err != nil {
			panic(err)
		}
	}
	return out.Bytes()
}

// code ends each of the small libraries below, so that its loss leaves their headers whole.
var code = []byte("code")

// elfLibrary returns the headers of a library that needs others. Its one segment is the whole file.
func elfLibrary(needs ...string) []byte {
	const sectionsAt, dynamicAt = 64 + 56, 64 + 56 + 3*64
	names, dynamic := []byte{0}, []byte{}
	for _, need := range needs {
		dynamic = append(dynamic, encode(binary.LittleEndian, elf.Dyn64{Tag: int64(elf.DT_NEEDED), Val: uint64(len(names))})...)
		names = append(names, need+"\x00"...)
	}
	namesAt := uint64(dynamicAt + len(dynamic))
	return encode(binary.LittleEndian,
		elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_DYN), Version: 1,
			Phoff: 64, Phentsize: 56, Phnum: 1, Shoff: sectionsAt, Shentsize: 64, Shnum: 3, Shstrndx: 2},
		elf.Prog64{Type: uint32(elf.PT_LOAD), Filesz: namesAt + uint64(len(names)+len(code))},
		elf.Section64{},
		elf.Section64{Type: uint32(elf.SHT_DYNAMIC), Off: dynamicAt, Size: uint64(len(dynamic)), Link: 2},
		elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: namesAt, Size: uint64(len(names))},
		dynamic, names, code)
}

func machoLibrary() []byte {
	return encode(binary.LittleEndian,
		macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuArm64, Type: macho.TypeDylib, Ncmd: 1, Cmdsz: 72}, uint32(0),
		macho.Segment64{Cmd: macho.LoadCmdSegment64, Len: 72, Offset: 32 + 72, Filesz: uint64(len(code))}, code)
}

func universalLibrary() []byte {
	return encode(binary.BigEndian, macho.MagicFat, uint32(1),
		macho.FatArchHeader{Cpu: macho.CpuArm64, Offset: 8 + 20, Size: uint32(len(machoLibrary()))}, machoLibrary())
}

func peLibrary() []byte {
	return encode(binary.LittleEndian, [60]byte{'M', 'Z'}, uint32(64), []byte("PE\x00\x00"),
		pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: 1},
		pe.SectionHeader32{PointerToRawData: 64 + 4 + 20 + 40, SizeOfRawData: uint32(len(code))}, code)
}

func TestALibraryThatIsCutAnywhereIsNotHandedOut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "library")
	for format, whole := range map[string][]byte{"ELF": elfLibrary(), "Mach-O": machoLibrary(), "universal": universalLibrary(), "PE": peLibrary()} {
		require.NoError(t, os.WriteFile(path, whole, 0o600))
		_, err := Libraries(path)
		require.NoError(t, err, format)
		for size := len(whole) - 1; size >= 0; size-- {
			require.NoError(t, os.Truncate(path, int64(size)))
			paths, err := Libraries(path)
			require.ErrorContains(t, err, path+" is damaged", "%s, %d bytes", format, size)
			require.Empty(t, paths)
		}
	}
}

func TestThisSystemsOwnFormatIsWhole(t *testing.T) {
	executable, err := os.Executable()
	require.NoError(t, err)
	assert.NoError(t, checkWhole(executable))
}

func TestAnUnknownFormatIsLeftToTheSystemsLoader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "library")
	require.NoError(t, os.WriteFile(path, []byte("unknown"), 0o600))
	paths, err := Libraries(path)
	require.NoError(t, err)
	assert.Equal(t, []string{path}, paths)
}

func TestADamagedLibraryBesideTheExecutableIsPassedOver(t *testing.T) {
	in, _ := localRelease(t)
	require.NoError(t, in.run(t.Context()))
	executable, err := os.Executable()
	require.NoError(t, err)
	beside := filepath.Join(filepath.Dir(executable), libraryName())
	if firstFile(beside) != "" {
		t.Skip("a real library is there")
	}
	require.NoError(t, os.WriteFile(beside, elfLibrary()[:100], 0o600))
	defer func() { assert.NoError(t, os.Remove(beside)) }()
	paths, err := Libraries("")
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(in.cache, partLibrary, libraryName()), paths[0])
}
