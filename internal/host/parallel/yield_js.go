package parallel

import (
	"sync"
	"syscall/js"
	"time"
)

// stretch is how long Go works before the event loop gets a turn: about half a frame.
const stretch = 8 * time.Millisecond

// loop hands out the event loop's turns. Each is a message to ourselves, since a timer would take 4 ms
// or, in a hidden tab, a second.
var loop struct {
	sync.Mutex
	port    js.Value
	resumed time.Time     // at the end of the latest turn
	turn    chan struct{} // nil unless one is due; closed at its end
}

// yield lets a browser's event loop run, if Go has had the thread for a stretch. Nothing preempts a
// goroutine there, and the loop runs only once all of them wait, so all wait for the same turn.
func yield() {
	if turn := dueTurn(); turn != nil {
		<-turn
	}
}

func dueTurn() <-chan struct{} {
	loop.Lock()
	defer loop.Unlock()
	if loop.turn != nil || time.Since(loop.resumed) < stretch {
		return loop.turn
	}
	if loop.port.IsUndefined() {
		channel := js.Global().Get("MessageChannel").New()
		channel.Get("port1").Set("onmessage", js.FuncOf(endTurn))
		loop.port = channel.Get("port2")
	}
	loop.turn = make(chan struct{})
	loop.port.Call("postMessage", nil)
	return loop.turn
}

func endTurn(js.Value, []js.Value) any {
	loop.Lock()
	defer loop.Unlock()
	close(loop.turn)
	loop.turn, loop.resumed = nil, time.Now()
	return nil
}
