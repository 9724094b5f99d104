package call

import "unique"

type comparableError interface {
	comparable
	error
}

// Intern returns an error with e's message. Equal ones share one allocation, so a whole batch may
// fail with it. e must hold nothing secret.
func Intern[E comparableError](e E) error { return interned[E]{unique.Make(e)} }

// interned is a single pointer, which an interface holds without an allocation.
type interned[E comparableError] struct{ handle unique.Handle[E] }

func (e interned[E]) Error() string { return e.handle.Value().Error() }
