// Package limb writes the unrolled limb functions that the hand-written shaders are built on.
//
// WGSL wraps silently on overflow, and random tests do not reach the carries that would show
// it. So every expression here carries the interval of its possible values, and the emitter
// refuses to write code in which one could leave its type, or in which a function's result
// could break the bound that its own inputs rely on.
package limb

import (
	"fmt"
	"math/big"
	"strings"
)

// interval is the closed range lo..hi.
type interval struct {
	lo, hi *big.Int
	load   load // of a column with a shadow. Only sums keep it
}

func span(lo, hi *big.Int) interval { return interval{lo: lo, hi: hi} }

func between(lo, hi int64) interval { return span(big.NewInt(lo), big.NewInt(hi)) }

func unsigned(bits int) interval {
	return span(new(big.Int), new(big.Int).Sub(power(bits), big.NewInt(1)))
}

func signed(bits int) interval {
	return span(new(big.Int).Neg(power(bits-1)), unsigned(bits-1).hi)
}

func power(bits int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(bits)) }

func (a interval) within(b interval) bool { return a.lo.Cmp(b.lo) >= 0 && a.hi.Cmp(b.hi) <= 0 }

func (a interval) plus(b interval) interval {
	return interval{new(big.Int).Add(a.lo, b.lo), new(big.Int).Add(a.hi, b.hi), a.load.plus(b.load)}
}

func (a interval) times(b interval) interval {
	corner := func(x, y *big.Int) interval { p := new(big.Int).Mul(x, y); return span(p, p) }
	if a.lo.Sign() >= 0 && b.lo.Sign() >= 0 {
		return span(new(big.Int).Mul(a.lo, b.lo), new(big.Int).Mul(a.hi, b.hi))
	}
	return corner(a.lo, b.lo).union(corner(a.lo, b.hi)).union(corner(a.hi, b.lo)).union(corner(a.hi, b.hi))
}

func (a interval) union(b interval) interval {
	if b.lo.Cmp(a.lo) < 0 {
		a.lo = b.lo
	}
	if b.hi.Cmp(a.hi) > 0 {
		a.hi = b.hi
	}
	return a
}

// shifted divides by 2^bits, rounding down.
func (a interval) shifted(bits int) interval {
	return span(new(big.Int).Rsh(a.lo, uint(bits)), new(big.Int).Rsh(a.hi, uint(bits)))
}

func (a interval) String() string { return fmt.Sprintf("%#x..%#x", a.lo, a.hi) }

// value is a WGSL expression with the range of what it stands for. The zero value is absent.
type value struct {
	expr string
	interval
}

// kind is a WGSL integer type with the range that it may hold.
type kind struct {
	name, suffix string
	interval
}

var (
	u32 = kind{"u32", "u", unsigned(32)}
	i32 = kind{"i32", "i", signed(32)}
	u64 = kind{"u64", "lu", unsigned(64)}
	i64 = kind{"i64", "li", signed(64)}
)

func (k kind) literal(v int64) value {
	expr := fmt.Sprint(v, k.suffix)
	if v > 9 {
		expr = fmt.Sprintf("%#x%s", v, k.suffix)
	}
	return value{expr, between(v, v)}
}

// writer collects WGSL text, and the first bound that was broken.
type writer struct {
	text  strings.Builder
	depth int
	muted bool // bounds are tracked, but nothing is written
	err   error
}

func (w *writer) line(format string, args ...any) {
	if w.muted {
		return
	}
	if format != "" {
		w.text.WriteString(strings.Repeat("    ", w.depth))
	}
	fmt.Fprintf(&w.text, format+"\n", args...)
}

// block writes header, then body in braces.
func (w *writer) block(header string, body func()) {
	w.line("%s", strings.TrimLeft(header+" {", " "))
	w.depth++
	body()
	w.depth--
	w.line("}")
}

// loop writes body once, as a loop of counter over 0..trips-1, and tracks its bounds through
// every iteration.
func (w *writer) loop(counter string, trips int, body func(i int)) {
	w.block(fmt.Sprintf("for (var %[1]s = 0u; %[1]s < %[2]du; %[1]s++)", counter, trips), func() { body(0) })
	muted := w.muted
	w.muted = true
	for i := 1; i < trips; i++ {
		body(i)
	}
	w.muted = muted
}

// require records an error unless v lies within bound.
func (w *writer) require(v value, bound interval, what string) value {
	if w.err == nil && !v.within(bound) {
		w.err = fmt.Errorf("%.60s can reach %v, outside %s (%v)", v.expr, v.interval, what, bound)
	}
	return v
}

// sum adds the terms that are present, in type k.
func (w *writer) sum(k kind, terms ...value) value {
	total := value{interval: between(0, 0)}
	for _, t := range terms {
		if t.expr == "" {
			continue
		}
		if total.expr != "" {
			total.expr += " + "
		}
		total.expr, total.interval = total.expr+t.expr, total.plus(t.interval)
	}
	if total.expr == "" {
		return k.literal(0)
	}
	return w.require(total, k.interval, k.name)
}

func (w *writer) let(name string, v value) value {
	w.line("let %s = %s;", name, v.expr)
	return value{name, v.interval}
}

func (w *writer) declare(name string, v value) value {
	w.line("var %s = %s;", name, v.expr)
	return value{name, v.interval}
}

// set assigns v to a variable.
func (w *writer) set(variable *value, v value) {
	w.line("%s = %s;", variable.expr, v.expr)
	variable.interval = v.interval
}

func (w *writer) result() (string, error) { return w.text.String(), w.err }

// limbsOf names the limbs of the array called name.
func limbsOf(name string, bounds []interval) []value {
	limbs := make([]value, len(bounds))
	for j, b := range bounds {
		limbs[j] = value{fmt.Sprintf("%s[%d]", name, j), b}
	}
	return limbs
}

// construct returns the expression that builds a value of a WGSL type from its parts.
func construct(typeName string, parts []value) string {
	exprs := make([]string, len(parts))
	for i, p := range parts {
		exprs[i] = p.expr
	}
	return typeName + "(" + strings.Join(exprs, ", ") + ")"
}

// Split cuts a big-endian number into n limbs of up to 32 bits, in constant time.
func Split(x []byte, width, n int) []uint32 {
	limbs := make([]uint32, n)
	eachLimb(x, width, n, func(j int, limb uint64) { limbs[j] = uint32(limb) })
	return limbs
}

// eachLimb passes the n lowest limbs of a big-endian number to f. They have up to 56 bits.
func eachLimb(x []byte, width, n int, f func(j int, limb uint64)) {
	var window uint64
	for j, held, next := 0, 0, len(x)-1; j < n; j++ {
		for ; held < width && next >= 0; held, next = held+8, next-1 {
			window |= uint64(x[next]) << held
		}
		f(j, window&(1<<width-1))
		window, held = window>>width, held-width
	}
}
