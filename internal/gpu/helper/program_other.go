//go:build !linux

package helper

import "os"

// executable returns the command that starts this program with no arguments.
func executable() (path string, args []string, err error) {
	path, err = os.Executable()
	return path, []string{path}, err
}

func nameProcess() {}
