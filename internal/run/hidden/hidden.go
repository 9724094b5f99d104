// Package hidden keeps values out of sight: secrets from fmt, and the insides of the public
// types from their users.
package hidden

// Secret holds a value that no verb of fmt prints, wherever the Secret itself lies. The zero
// Secret holds the zero value.
//
// A String method is not enough, since fmt calls none on an unexported field. Nor is one
// pointer, which fmt follows when the verb does not suit an address. It never follows two.
type Secret[T any] struct{ value **T }

// NewSecret hides value.
func NewSecret[T any](value T) Secret[T] {
	pointer := &value
	return Secret[T]{&pointer}
}

// Reveal returns the value.
func (s Secret[T]) Reveal() (value T) {
	if s.value != nil {
		value = **s.value
	}
	return value
}

// Embedded is a value that a public struct embeds, under an unexported alias. It adds no member or
// method that users can reach, but any package of this module can get at it with [Of].
type Embedded[T any] struct{ value T }

func (p *Embedded[T]) embedded() *T { return &p.value }

// Of returns the value that whole embeds. whole must not be nil.
func Of[T any](whole interface{ embedded() *T }) *T { return whole.embedded() }

// In is [Of] for the package that declares the public struct, and so can name the member.
func In[T any](p *Embedded[T]) *T { return &p.value }
