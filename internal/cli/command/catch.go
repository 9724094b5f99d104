package command

import "fmt"

// Catch calls f, and turns a panic in it into an error. Go's crypto packages panic on what
// FIPS 140-only mode forbids, and the user should see that cause and not a crash.
func Catch(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return f()
}
