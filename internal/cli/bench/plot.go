package bench

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

// Plot writes OP-throughput.svg and OP-latency.svg into dir for each operation that was
// measured at three or more batch sizes, with a line for each method. It returns their paths.
func Plot(dir string, results []Result) (paths []string, err error) {
	results = slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Method == "go" || r.Method == "openssl" })
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Or(cmp.Compare(a.Op, b.Op), cmp.Compare(a.Batch, b.Batch)) })
	for len(results) > 0 {
		end := slices.IndexFunc(append(results[:len(results):len(results)], Result{}), func(r Result) bool { return r.Op != results[0].Op })
		lines := linesOf(results[:end])
		if results = results[end:]; len(lines) == 0 {
			continue
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return paths, err
		}
		for _, name := range []string{"throughput", "latency"} {
			path := filepath.Join(dir, lines[0][0].Op+"-"+name+".svg")
			if err := chart(path, name == "latency", lines); err != nil {
				return paths, err
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// linesOf splits one operation's results by the method that was asked for.
func linesOf(results []Result) (lines [][]Result) {
	for _, r := range results {
		at := slices.IndexFunc(lines, func(line []Result) bool { return line[0].Asked == r.Asked })
		if at < 0 {
			at, lines = len(lines), append(lines, nil)
		}
		lines[at] = append(lines[at], r)
	}
	return slices.DeleteFunc(lines, func(line []Result) bool { return len(line) < 3 })
}

// palette is Okabe and Ito's, which colour-blind readers can tell apart.
var palette = []color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {0, 0, 0, 255}}

func chart(path string, latency bool, lines [][]Result) error {
	p, first := plot.New(), lines[0][len(lines[0])-1]
	quantity := "operations a second"
	if latency {
		quantity = "milliseconds for the batch"
	}
	// The title names the quantity, since a long label on the y axis would shrink the plot.
	p.Title.Text = fmt.Sprintf("%s: %s, host to host\n%s (%s)", first.Op, quantity, first.Device, first.Arith)
	p.Title.Padding, p.X.Label.Text = vg.Points(6), "Items in the batch"
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.YOffs = true, true, vg.Points(12), vg.Points(-8)
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	for i, results := range lines {
		points := make(plotter.XYs, len(results))
		for k, r := range results {
			if points[k] = (plotter.XY{X: float64(r.Batch), Y: r.OpsPerS}); latency {
				points[k].Y = r.LatencyMS
			}
		}
		line, marks, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		line.Color, line.Width = palette[i%len(palette)], vg.Points(1.5)
		marks.Color, marks.Shape = line.Color, plotutil.Shape(i)
		p.Add(line, marks)
		p.Legend.Add(results[0].Asked, line, marks)
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decades)
		axis.Min, axis.Max = math.Pow(10, math.Floor(math.Log10(axis.Min))), math.Pow(10, math.Floor(math.Log10(axis.Max))+1)
	}
	p.X.Max *= 1.3 // room for the last label, whatever font the viewer has
	return p.Save(16*vg.Centimeter, 10*vg.Centimeter, path)
}

// decades labels the powers of ten from lo, which is one of them, and marks their multiples up to hi.
func decades(lo, hi float64) (ticks []plot.Tick) {
	for exponent := int(math.Round(math.Log10(lo))); math.Pow10(exponent) <= hi; exponent++ {
		power := math.Pow10(exponent)
		ticks = append(ticks, plot.Tick{Value: power, Label: Short(power)})
		for k := 2.0; k < 10 && k*power <= hi; k++ {
			ticks = append(ticks, plot.Tick{Value: k * power})
		}
	}
	return ticks
}

// Short writes a number with three digits and a suffix, such as 2.35M.
func Short(x float64) string {
	suffixes := []string{"", "K", "M", "G", "T"}
	for ; x >= 999.5 && len(suffixes) > 1; suffixes = suffixes[1:] {
		x /= 1000
	}
	return strconv.FormatFloat(x, 'g', 3, 64) + suffixes[0]
}
