package program

import "errors"

// ErrMethod means that a forced method cannot do a task.
var ErrMethod = errors.New("the method cannot do this")

// Target is what a kernel may use.
type Target struct {
	Wide      bool // 64-bit integers; without them, core WGSL only
	Subgroups bool
	Float64   bool
	// Subnormals is set where such doubles are presumed to work, and at full speed. On a CPU they do not.
	Subnormals bool
	// Software adapters compile slowly, and gain little from unrolled code.
	Software bool
	// TableBytes, if not 0, is the size that a table should keep to, where it has a choice.
	TableBytes int
}

// HoldsTable reports whether a table of so many bytes keeps to TableBytes.
func (t Target) HoldsTable(bytes int) bool { return t.TableBytes == 0 || bytes <= t.TableBytes }

// Arithmetic returns "wide" or "portable".
func (t Target) Arithmetic() string {
	if t.Wide {
		return "wide"
	}
	return "portable"
}

// The methods that can be forced. The RNS pairs are named "rns-X-Y".
const (
	Auto        = "auto"
	Serial      = "serial"
	CIOS        = "cios"
	Cooperative = "cooperative"
	RNS         = "rns"
	Ladder      = "ladder"
	Ladder7     = "ladder7"
	Jacobian    = "jacobian"
	Window      = "window"
)

// ExpMethods and CurveMethods list the methods for exponentiation and for scalar multiplication.
var (
	ExpMethods = []string{Serial, CIOS, Cooperative, RNS,
		"rns-mrs-mrs", "rns-mrs-shenoy", "rns-mrs-kawamura", "rns-bajard-mrs", "rns-bajard-shenoy", "rns-bajard-kawamura"}
	CurveMethods = []string{Ladder, Ladder7, Jacobian, Window}
)

// Variant is one way to do a shape on the GPU. Until it has timed them, the engine takes the
// first variant of a list that suits the batch size, or a trial that has won its race.
type Variant struct {
	Method string
	Name   string // tells a method's variants apart
	UpTo   int    // the largest batch that it is presumed to suit; 0 means any
	Trial  bool   // chosen only once it has been measured to win
	Race   *Race  // if set, a quick such measurement
	Spare  bool   // chosen only if the others fail on this adapter
	Target Target // the engine fills it in
	Plan   any    // for the task's Build
}

// Race is two programs of a few milliseconds, which stand for a trial and for the variant that it would
// replace. If the first is clearly the faster, the trial is presumed to suit batches of at least From items.
// All races of a target must have the same programs, since the engine runs only one.
type Race struct {
	From         int
	Trial, Rival func() *Program
	Items        int // that each runs on
}
