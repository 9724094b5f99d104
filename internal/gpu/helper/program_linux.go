package helper

import (
	"os"
	"strings"
)

// argumentCount is taken before the program can change os.Args.
var argumentCount = len(os.Args)

// executable returns the command that starts this program with no arguments. The file is this
// process's, even if an update has replaced it. For a program that was started through the dynamic
// loader, as by a bundle with its own C library, that is the loader, which needs its arguments again.
func executable() (path string, args []string, err error) {
	line, err := os.ReadFile("/proc/self/cmdline")
	all := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	return "/proc/self/exe", all[:min(len(all), max(1, len(all)-argumentCount+1))], err
}

// nameProcess replaces "exe" in lists of processes.
func nameProcess() { _ = os.WriteFile("/proc/self/comm", []byte("pkgpu-helper"), 0) }
