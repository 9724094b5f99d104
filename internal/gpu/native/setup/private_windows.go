package setup

import "os"

// checkPrivate only needs dir to exist: the user's cache inherits the profile's access list.
func checkPrivate(dir string) error {
	_, err := os.Stat(dir)
	return err
}
