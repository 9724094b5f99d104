//go:build js

package browser

import "syscall/js"

var uint8Array = js.Global().Get("Uint8Array")

// Bytes returns a Uint8Array over an ArrayBuffer.
func Bytes(arrayBuffer js.Value) js.Value { return uint8Array.New(arrayBuffer) }

// CopyOf returns a Uint8Array with a copy of data.
func CopyOf(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// Wipe overwrites an ArrayBuffer.
func Wipe(arrayBuffer js.Value) { Bytes(arrayBuffer).Call("fill", 0) }

// Move copies an ArrayBuffer to dst, and then wipes it. It returns the number of bytes copied.
func Move(dst []byte, arrayBuffer js.Value) int {
	defer Wipe(arrayBuffer)
	return js.CopyBytesToGo(dst, Bytes(arrayBuffer))
}
