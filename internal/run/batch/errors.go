package batch

import (
	"errors"
	"fmt"
	"slices"
)

// ItemError is the failure of one item.
type ItemError struct {
	Index int
	Err   error
}

// Error lists the items of a call that failed, by rising index.
type Error struct{ Items []ItemError }

func (e *Error) Error() string {
	switch len(e.Items) {
	case 0:
		return "no item failed"
	case 1:
		return fmt.Sprintf("item %d: %v", e.Items[0].Index, e.Items[0].Err)
	}
	return fmt.Sprintf("%d items failed, first item %d: %v", len(e.Items), e.Items[0].Index, e.Items[0].Err)
}

// Is reports whether any item failed with target.
func (e *Error) Is(target error) bool {
	return slices.ContainsFunc(e.Items, func(item ItemError) bool { return errors.Is(item.Err, target) })
}

// ItemErr returns what err means for item i.
func ItemErr(err error, i int) error {
	list, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	if at, found := slices.BinarySearchFunc(list.Items, i, func(e ItemError, i int) int { return e.Index - i }); found {
		return list.Items[at].Err
	}
	return nil
}

// Fatal returns err unless it only lists failed items.
func Fatal(err error) error {
	if _, ok := errors.AsType[*Error](err); ok {
		return nil
	}
	return err
}
