package parallel

// Offsets cuts 0..n-1 into the ranges that [Blocks] makes with the same grain, and measures them on
// all cores. It returns where each range's output begins if they lie end to end, and last their total.
func Offsets(n, grain int, size func(lo, hi int) int) []int {
	offsets := make([]int, (n+grain-1)/grain+1)
	Blocks(n, grain, func(lo, hi int) { offsets[lo/grain+1] = size(lo, hi) })
	for i := 1; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	return offsets
}
