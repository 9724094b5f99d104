package batch

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
)

// ErrList is matched by every list of the items that failed.
var ErrList = errors.New("some items failed")

// ofItems are the errors that speak of items, and never of a whole call.
var ofItems = []error{ErrList, rsa.ErrVerification, rsa.ErrDecryption}

// Verdict returns a new error that rejects an item's signature or key. It is for package variables.
func Verdict(text string) error {
	err := errors.New(text)
	ofItems = append(ofItems, err)
	return err
}

// OfWholeCall makes sure that err cannot pass for a verdict, or for a list of the items that failed,
// which would say that all others succeeded. A context's cause may be either, from another call:
// errgroup cancels with the error that a sibling has returned.
func OfWholeCall(err error) error {
	for _, ofItem := range ofItems {
		if errors.Is(err, ofItem) {
			return fmt.Errorf("%w, because of: %s", context.Canceled, err.Error())
		}
	}
	return err
}
