package helper_test

import (
	"os"

	"golang.org/x/sys/windows"
)

func abortThisProcess() { os.Exit(3) } // as C's abort does there

func freezeThisProcess() {
	_, _, _ = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtSuspendProcess").Call(uintptr(windows.CurrentProcess()))
}
