package setup

import "golang.org/x/sys/windows"

// systemFolders asks Windows for System32, since whoever starts the program sets its environment.
func systemFolders() []string {
	dir, err := windows.GetSystemDirectory()
	if err != nil {
		return nil
	}
	return []string{dir}
}
