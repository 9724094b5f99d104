package mutation

import (
	"cmp"
	"context"
	"crypto"
	stdrsa "crypto/rsa"
	"runtime"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// probesOfFile names, for each file, the cheapest probes that between them use it in every mode.
var probesOfFile = map[string]string{
	"stream/audit":   "add rns",
	"stream/bytes":   "add",
	"stream/load":    "add",
	"stream/prelude": "inverse rsa-sign ecdh",
	"stream/seal":    "add inverse",

	"entry/lanes_exchange":  "exchange",
	"entry/lanes_subgroup":  "shuffle",
	"entry/lanes_workgroup": "exchange rns",
	"entry/no_own_cells":    "shuffle",
	"entry/pooled":          "add base",
	"entry/thread":          "add rsa-sign",

	"words/accumulate":       "exp-even inverse-even",
	"words/compare":          "verify dsa-verify rsa-sign",
	"words/copy":             "sign-low dsa-sign",
	"words/division_steps":   "inverse base",
	"words/inverse":          "inverse inverse-even dsa-sign dsa-verify",
	"words/lift":             "exp-even inverse-even",
	"words/low_power":        "exp-even",
	"words/multiply":         "mul dsa-sign rsa-sign",
	"words/product_portable": "mul-portable cios rns-portable",
	"words/product_wide":     "mul rns",
	"words/remainder":        "add mul inverse exp-each base sign-p256 verify dsa-sign dsa-verify rsa-sign rsa-each",
	"words/sum":              "add sub rsa-sign",
	"words/words":            "add sub inverse-even rns verify",

	"limb/integers": "exp",
	"limb/shadow":   "exp-portable base-portable",

	"power/cios":           "cios",
	"power/collect":        "exp exp-portable floats shuffle rns",
	"power/entries_packed": "floats",
	"power/entries_plain":  "exp",
	"power/float_limbs":    "floats",
	"power/float_rounding": "floats",
	"power/floats":         "floats floats-lanes floats-long",
	"power/format":         "exp",
	"power/parked":         "floats-lanes",
	"power/power":          "exp vartime sliding rns loops loops-vartime",
	"power/serial_loops":   "loops",
	"power/slots":          "exp sliding shuffle rsa-sign",
	"power/special":        "exp-p224 mul-p224",
	"power/spread":         "exp exp-portable floats shuffle rsa-sign rsa-public",

	"rns/extend":     "rns rns-mrs-shenoy",
	"rns/montgomery": "rns rns-mrs-shenoy rns-kept",
	"rns/residue":    "rns",

	"curve/affine":     "base ecdh",
	"curve/comb":       "base sign verify",
	"curve/decode":     "ecdh verify",
	"curve/decompress": "compressed compressed-k1",
	"curve/digits":     "base ecdh",
	"curve/field":      "base sign compressed-k1 x25519",
	"curve/fold":       "base ecdh sign-low verify",
	"curve/invert":     "base sign verify",
	"curve/jacobian":   "jacobian",
	"curve/join":       "verify",
	"curve/ladder":     "ladder",
	"curve/ladder7":    "ladder7",
	"curve/point":      "base ecdh ecdh-k1 ladder ladder-k1",
	"curve/reciprocal": "base sign",
	"curve/recover":    "ladder",
	"curve/rungs":      "ladder",
	"curve/sign":       "sign",
	"curve/verify":     "verify",
	"curve/window":     "ecdh verify",

	"dss/nonce":   "sign dsa-sign",
	"dss/rfc6979": "rfc6979 rfc6979-p521 rfc6979-sha384",

	"sha2/family256": "rfc6979 rfc6979-sha224",
	"sha2/family512": "rfc6979-sha384 rsa-pss-sha512",
	"sha2/hash":      "rfc6979 rsa-pss rsa-pss-sha512",
	"sha2/sha256":    "sign rfc6979",
	"sha2/sha512":    "ed25519-sign rsa-pss-sha512",

	"power/comb":        "comb comb-portable comb-shuffle comb-floats dsa-sign",
	"power/cut":         "comb comb-portable comb-shuffle comb-floats rsa-public fermat-shuffle",
	"power/fermat":      "rsa-public rsa-each fermat-shuffle mul-p224",
	"power/numbers":     "exp comb loops",
	"power/scan_direct": "comb",
	"power/scan_staged": "comb-shuffle",

	"rsa/pkcs1":    "rsa-pkcs1",
	"rsa/pss":      "rsa-pss rsa-pss-fixed rsa-pss-sha512",
	"words/length": "add rsa-pkcs1 rsa-pss",

	"curve/endomorphism": "recover-k1",
	"curve/identify":     "schnorr-verify verify-recoverable",
	"curve/multiples":    "ecdh recover-k1",
	"curve/recovery_id":  "sign-recoverable",
	"curve/schnorr":      "schnorr-sign",
	"curve/split":        "recover-k1",
	"curve/tabulate":     "ecdh recover-k1",
	"curve/tagged_hash":  "schnorr-sign",

	"prime/descend": "is-prime",

	"curve25519/affine_u":      "x25519",
	"curve25519/clamp":         "ed25519-public ed25519-sign-each",
	"curve25519/comb":          "x25519-public ed25519-verify",
	"curve25519/confirm":       "ed25519-sign",
	"curve25519/decode":        "ed25519-verify ed25519-zip215",
	"curve25519/edwards":       "x25519-public ed25519-zip215",
	"curve25519/encode":        "ed25519-public ed25519-verify",
	"curve25519/join":          "ed25519-verify",
	"curve25519/ladder":        "x25519",
	"curve25519/multiples":     "x25519-public ed25519-verify",
	"curve25519/reduce":        "x25519-public ed25519-verify",
	"curve25519/respond":       "ed25519-sign",
	"curve25519/rung":          "x25519",
	"curve25519/scalar":        "x25519-public ed25519-sign",
	"curve25519/sha512":        "ed25519-sign",
	"curve25519/small_order":   "ed25519-zip215",
	"curve25519/to_montgomery": "x25519-public",
	"curve25519/window":        "ed25519-verify",
}

// fewInGroup bounds the items in a workgroup, where each has several lanes.
const fewInGroup = 8

var probes = map[string]*probe{
	"add":          {inputs: modular{op: field.Add}.inputs},
	"sub":          {inputs: modular{op: field.Sub}.inputs},
	"mul":          {inputs: modular{op: field.Mul}.inputs},
	"mul-portable": {inputs: modular{op: field.Mul}.inputs, portable: true},
	"mul-p224":     {inputs: modular{op: field.Mul, bits: 224, yBits: 224, moduli: p224Prime}.inputs},
	"inverse":      {inputs: modular{op: inverse}.inputs},
	"inverse-even": {inputs: modular{op: inverse, moduli: evenModuli}.inputs},

	"exp":           {inputs: modular{op: field.Exp, moduli: oneModulus}.inputs},
	"exp-each":      {inputs: modular{op: field.Exp}.inputs},
	"exp-even":      {inputs: modular{op: field.Exp, moduli: evenModuli}.inputs},
	"exp-p224":      {inputs: modular{op: field.Exp, bits: 224, moduli: p224Prime}.inputs},
	"exp-portable":  {inputs: modular{op: field.Exp}.inputs, portable: true},
	"vartime":       {inputs: modular{op: field.ExpVarTime}.inputs},
	"sliding":       {inputs: modular{op: field.ExpVarTime, yBits: 512, oneY: true}.inputs},
	"cios":          {inputs: modular{op: field.Exp}.inputs, method: program.CIOS},
	"loops":         {inputs: modular{op: field.Exp, bits: 2048, yBits: 64}.inputs, method: program.Serial},
	"loops-vartime": {inputs: modular{op: field.ExpVarTime, bits: 2048, yBits: 64}.inputs, method: program.Serial},

	"shuffle":      {inputs: modular{op: field.Exp}.inputs, method: program.Cooperative, multiplier: "-shuffle", inGroup: fewInGroup},
	"exchange":     {inputs: modular{op: field.Exp, yBits: 32}.inputs, method: program.Cooperative, multiplier: "-workgroup", inGroup: fewInGroup},
	"floats":       {inputs: modular{op: field.Exp}.inputs, method: program.Serial, multiplier: "-f64-", asGPU: true, timed: true},
	"floats-long":  {inputs: modular{op: field.Exp, bits: 768, yBits: 64}.inputs, method: program.Serial, multiplier: "-f64-", asGPU: true, timed: true},
	"floats-lanes": {inputs: modular{op: field.Exp, bits: 1024, yBits: 64}.inputs, method: program.Cooperative, multiplier: "-f64-", asGPU: true, timed: true},

	"rns":            {inputs: modular{op: field.Exp, yBits: 64}.inputs, method: program.RNS, inGroup: fewInGroup},
	"rns-kept":       {inputs: modular{op: field.Exp, yBits: 64}.inputs, method: "rns-bajard-mrs", inGroup: fewInGroup, asGPU: true},
	"rns-portable":   {inputs: modular{op: field.Exp, yBits: 64}.inputs, method: program.RNS, inGroup: fewInGroup, portable: true},
	"rns-mrs-shenoy": {inputs: modular{op: field.Exp, yBits: 64}.inputs, method: "rns-mrs-shenoy", inGroup: fewInGroup},

	"rsa-sign":   {inputs: rsaSign},
	"rsa-public": {inputs: rsaPublic},
	"rsa-each":   {inputs: rsaPublicEach},
	"dsa-sign":   {inputs: dsaSign},
	"dsa-verify": {inputs: dsaVerify},

	"base":           {inputs: p224.baseMult},
	"base-portable":  {inputs: p224.baseMult, portable: true},
	"ecdh":           {inputs: p224.ecdh},
	"ecdh-k1":        {inputs: secp256k1.ecdh},
	"compressed":     {inputs: p224.compressedMult},
	"compressed-k1":  {inputs: secp256k1.compressedMult},
	"jacobian":       {inputs: p224.mult, method: program.Jacobian},
	"ladder":         {inputs: p224.mult, method: program.Ladder},
	"ladder-k1":      {inputs: secp256k1.mult, method: program.Ladder},
	"ladder7":        {inputs: p224.mult, method: program.Ladder7, inGroup: fewInGroup},
	"sign":           {inputs: p224.sign(&curve.Options{})},
	"rfc6979":        {inputs: p224.signDeterministically(crypto.SHA256), confirmations: 2},
	"rfc6979-p521":   {inputs: p521.signDeterministically(crypto.SHA256), confirmations: 2},
	"rfc6979-sha224": {inputs: p224.signDeterministically(crypto.SHA224), confirmations: 2},
	"rfc6979-sha384": {inputs: p224.signDeterministically(crypto.SHA384), confirmations: 2},
	"sign-low":       {inputs: p224.sign(&curve.Options{LowS: true})},
	"sign-p256":      {inputs: p256.sign(&curve.Options{})}, // P-224's order is too near a power of two for a division to err
	"verify":         {inputs: p224.verify},

	"comb":           {inputs: fixedPowers},
	"comb-portable":  {inputs: fixedPowers, portable: true},
	"comb-shuffle":   {inputs: fixedPowers, method: program.Cooperative, multiplier: "-shuffle", inGroup: fewInGroup},
	"fermat-shuffle": {inputs: rsaPublicEach, method: program.Cooperative, multiplier: "-shuffle", inGroup: fewInGroup},
	"comb-floats":    {inputs: fixedPowers, method: program.Serial, multiplier: "-f64-", asGPU: true, timed: true},

	"rsa-pkcs1":      {inputs: rsaVerify(func(int) crypto.SignerOpts { return crypto.SHA384 }, crypto.SHA384)},
	"rsa-pss":        {inputs: rsaVerify(func(i int) crypto.SignerOpts { return salted(crypto.SHA256, i/2%94) }, salted(crypto.SHA256, stdrsa.PSSSaltLengthAuto))},
	"rsa-pss-sha512": {inputs: rsaVerify(func(i int) crypto.SignerOpts { return salted(crypto.SHA512, i/2%62) }, salted(crypto.SHA512, stdrsa.PSSSaltLengthAuto))},
	"rsa-pss-fixed":  {inputs: rsaVerify(func(i int) crypto.SignerOpts { return salted(crypto.SHA256, 1+i%5) }, salted(crypto.SHA256, 1))},

	"recover-k1":         {inputs: secp256k1.recover},
	"sign-recoverable":   {inputs: p224.sign(&curve.Options{Recoverable: true})},
	"verify-recoverable": {inputs: p224.verifyRecoverable},
	"schnorr-sign":       {inputs: schnorrSign},
	"schnorr-verify":     {inputs: schnorrVerify},

	"is-prime": {inputs: primality, confirmations: 1, stage: 1}, // the strong rounds

	"x25519":            {inputs: x25519ECDH},
	"x25519-public":     {inputs: onStrings(x25519.PublicKeys)},
	"ed25519-public":    {inputs: onStrings(ed25519.PublicKeys)},
	"ed25519-sign":      {inputs: func(items int) operation { return ed25519Sign(items, 1) }},
	"ed25519-sign-each": {inputs: func(items int) operation { return ed25519Sign(items, items) }},
	"ed25519-verify":    {inputs: ed25519Verify(ed25519.VerifyEach)},
	"ed25519-zip215":    {inputs: ed25519Verify(ed25519.VerifyZIP215)},
}

// operation is a call of the public API on the first n items of some inputs.
type operation func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error

// probe is an operation with a real batch, and a way to run it. All its items have one shape.
type probe struct {
	confirmations int // further shapes, of the calls that check the results
	stage         int // which of the call's shapes the probe stands for
	inputs        func(items int) operation
	method        string
	portable      bool
	// asGPU takes the kernels that a hardware GPU would get.
	asGPU bool
	// multiplier is a part of the exponent loop's name, where a method has several.
	multiplier string
	// timed is set for a variant that a call takes only once it has been timed.
	timed bool
	// inGroup is at least the number of items in a workgroup; 0 means kernel.DefaultGroup.
	inGroup int

	loaded *load
}

func (p *probe) target(info gpu.Info) program.Target {
	t := engine.TargetOf(info, !p.portable)
	t.Software = !p.asGPU
	return t
}

// items returns a little more than a wave, which is a workgroup for each core.
func (p *probe) items() int {
	const beyond = 9 // enough for pools of two, and one of one
	return max(2, runtime.NumCPU())*cmp.Or(p.inGroup, kernel.DefaultGroup) + beyond
}

// load is a probe's batch, with what the CPU device makes of it.
type load struct {
	run      operation
	outputs  *device.Batch
	failures error
	shape    program.Shape
}

func (p *probe) load() *load {
	if p.loaded == nil {
		var trace engine.Trace
		l := &load{run: p.inputs(p.items()), outputs: new(device.Batch)}
		l.failures = l.run(engine.WithTrace(context.Background(), &trace), cpu, l.outputs, p.items())
		if len(trace.Shapes) != 1+p.confirmations || call.Fatal(l.failures) != nil {
			panic("a probe's batch must run on the CPU, and have one shape")
		}
		l.shape, p.loaded = trace.Shapes[p.stage], l
	}
	return p.loaded
}

var cpu = call.DeviceOf(engine.New(engine.Config{}))
