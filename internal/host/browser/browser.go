//go:build js

// Package browser gives JavaScript's exceptions and promises the shape of Go's errors and waits.
//
// A program in a browser has one thread, which it shares with the event loop. The loop runs only
// while every goroutine waits, and a promise settles only while the loop runs.
package browser

import (
	"context"
	"errors"
	"syscall/js"
)

// Catch calls f, and returns an exception in it as an error.
func Catch(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case js.Error:
			err = ErrorOf(cause.Value)
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}

// ErrorOf returns an error with the message of whatever was thrown.
func ErrorOf(thrown js.Value) error {
	if message := Text(thrown, "message"); message != "" {
		return errors.New(message)
	}
	return errors.New(js.Global().Call("String", thrown).String())
}

// Member returns a member of an object. Of anything else it returns undefined.
func Member(object js.Value, name string) js.Value {
	if object.Type() != js.TypeObject {
		return js.Undefined()
	}
	return object.Get(name)
}

// Text returns a member that is a string, or else "".
func Text(object js.Value, name string) string {
	if member := Member(object, name); member.Type() == js.TypeString {
		return member.String()
	}
	return ""
}

// Then has the event loop call f once a promise has settled. f must not wait.
func Then(promise js.Value, f func(js.Value, error)) {
	var fulfilled, rejected js.Func
	handler := func(settle func(js.Value)) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			fulfilled.Release()
			rejected.Release()
			settle(args[0])
			return nil
		})
	}
	fulfilled = handler(func(value js.Value) { f(value, nil) })
	rejected = handler(func(thrown js.Value) { f(js.Undefined(), ErrorOf(thrown)) })
	promise.Call("then", fulfilled, rejected)
}

// Await calls a method that returns a promise, and waits for its value or for the end of ctx.
func Await(ctx context.Context, object js.Value, method string, args ...any) (js.Value, error) {
	var promise js.Value
	if err := Catch(func() { promise = object.Call(method, args...) }); err != nil {
		return js.Undefined(), err
	}
	type outcome struct {
		value js.Value
		err   error
	}
	settled := make(chan outcome, 1)
	Then(promise, func(value js.Value, err error) { settled <- outcome{value, err} })
	select {
	case o := <-settled:
		return o.value, o.err
	case <-ctx.Done():
		return js.Undefined(), context.Cause(ctx)
	}
}
