package modexp

// MaxBits is the largest modulus.
const MaxBits = 8192

// class is a size that kernels are compiled for, with the choices that suit it. They were tuned on
// NVIDIA's H100. Timings on the adapter at hand then decide among the variants that they give.
type class struct {
	bits int
	// window is the widest that pays for a secret exponent. Reading the whole table is memory
	// traffic that grows with the size, and a multiplication grows with its square.
	window int
	// Threads that share a number in the cooperative method; 32 is the most that a subgroup is presumed
	// to have. A portable one has up to 12 limbs, and with fewer a row would be mostly exchanges. `few`
	// leaves a wide one about 18, which is best on a full GPU. `many` halves that, for batches that
	// would leave the GPU partly idle.
	portable int
	wide     lanes
	// floatLanes leaves each thread 14 float limbs, or 21 where a subgroup would have many threads to spare.
	// 0 means that one thread is enough.
	floatLanes int
	// The largest batches that RNS and `many` lanes are presumed to suit. RNS does work that grows
	// with the square of the size in time that grows with the size, until the GPU is full.
	rnsUpTo, manyUpTo int
}

type lanes struct{ few, many int }

var classes = []class{
	// bits, window, portable, wide, floatLanes, rnsUpTo, manyUpTo
	{P224Bits, 3, 2, lanes{2, 2}, 0, 4096, 0},
	{256, 3, 2, lanes{2, 2}, 0, 4096, 0},
	{512, 3, 2, lanes{2, 2}, 0, 4096, 16384},
	{768, 4, 4, lanes{2, 4}, 0, 2730, 10922},
	{1024, 4, 4, lanes{2, 4}, 2, 1536, 8192},
	{1536, 4, 8, lanes{4, 8}, 3, 682, 5461},
	{2048, 4, 8, lanes{4, 8}, 4, 384, 4096},
	{3072, 5, 16, lanes{8, 16}, 6, 170, 2730},
	{4096, 5, 16, lanes{8, 16}, 8, 96, 2048},
	{6144, 5, 32, lanes{16, 32}, 8, 0, 1365},
	{MaxBits, 5, 32, lanes{16, 32}, 16, 0, 1024},
}

// The sizes, in bits, up to which one thread is used for a whole number.
const (
	// serialContends: above this, one thread an item never beats several.
	serialContends = 512
	// Above these, a number, the columns and the modulus overflow a thread's registers.
	portableInRegisters = 1024
	shadowsInRegisters  = 256 // or what a shadow has room for
	wideInRegisters     = 1536
	floatsInRegisters   = 768
	// A modulus in the uniform binding takes no registers.
	sharedFloatsInRegisters = 1024
)

// Class returns the size class, in bits, of any modulus of n bytes, up to MaxBits.
func Class(n int) int { return classFor(max(8*n, P224Bits+1)).bits }

// classFor copies no class on its way, since a mixed batch asks for every item.
func classFor(bits int) *class {
	i := 0
	for classes[i].bits < bits {
		i++
	}
	return &classes[i]
}
