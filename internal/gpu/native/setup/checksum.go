package setup

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
)

// A power cut can leave a file with its whole length and zeros inside, and loading that ends the
// process. So wgpu-native has a checksum beside it. It is against accidents alone, and quick enough
// for every load.

const checksumSuffix = ".crc32"

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%08x\n", sum.Sum32()), err
}

func writeChecksum(path string) error {
	sum, err := checksum(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path+checksumSuffix, []byte(sum), 0o600)
}

// checkedAgainstSum returns path, unless the file has a checksum that it does not match. The first
// release wrote none.
func checkedAgainstSum(path string) (string, error) {
	want, err := os.ReadFile(path + checksumSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	if err != nil {
		return "", err
	}
	got, err := checksum(path)
	if err != nil {
		return "", err
	}
	if got != string(want) {
		return "", damaged(path, errors.New("it has changed since it was installed"))
	}
	return path, nil
}
