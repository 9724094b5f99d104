//go:build !js

package bench

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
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

// quantity is what a chart shows against the batch size.
type quantity struct {
	name, title string
	of          func(Result) float64
}

var quantities = []quantity{
	{name: "throughput", title: "operations a second", of: func(r Result) float64 { return r.OpsPerS }},
	{name: "latency", title: "milliseconds for the batch", of: func(r Result) float64 { return r.LatencyMS }},
}

// Plot writes OP-throughput.svg and OP-latency.svg into dir for each operation that was
// measured at three or more batch sizes, with a line for each method. It returns their paths.
func Plot(dir string, results []Result) (paths []string, err error) {
	byOp := map[string][]Result{}
	for _, r := range results {
		if r.Method != methodGo && r.Method != methodOpenSSL {
			byOp[r.Op] = append(byOp[r.Op], r)
		}
	}
	for _, op := range slices.Sorted(maps.Keys(byOp)) {
		lines := linesOf(byOp[op])
		if len(lines) == 0 {
			continue
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return paths, err
		}
		for _, q := range quantities {
			path := filepath.Join(dir, op+"-"+q.name+".svg")
			if err := chart(path, q, lines); err != nil {
				return paths, err
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// linesOf sorts one operation's results by batch size, and splits them by the method that was
// asked for.
func linesOf(results []Result) (lines [][]Result) {
	const leastPoints = 3 // two would always look like a straight line
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(a.Batch, b.Batch) })
	for _, r := range results {
		at := slices.IndexFunc(lines, func(line []Result) bool { return line[0].Asked == r.Asked })
		if at < 0 {
			lines = append(lines, []Result{r})
		} else {
			lines[at] = append(lines[at], r)
		}
	}
	return slices.DeleteFunc(lines, func(line []Result) bool { return len(line) < leastPoints })
}

// palette is Okabe and Ito's, which colour-blind readers can tell apart.
var palette = []color.RGBA{
	{R: 0, G: 114, B: 178, A: 255},
	{R: 213, G: 94, B: 0, A: 255},
	{R: 0, G: 158, B: 115, A: 255},
	{R: 204, G: 121, B: 167, A: 255},
	{R: 0, G: 0, B: 0, A: 255},
}

func chart(path string, q quantity, lines [][]Result) error {
	p := plot.New()
	largest := lines[0][len(lines[0])-1]
	// The title names the quantity, since a long label on the y axis would shrink the plot.
	p.Title.Text = fmt.Sprintf("%s: %s, host to host\n%s (%s)", largest.Op, q.title, largest.Device, largest.Arith)
	p.Title.Padding = vg.Points(6)
	p.X.Label.Text = "Items in the batch"
	p.Legend.Top, p.Legend.Left = true, true
	p.Legend.XOffs, p.Legend.YOffs = vg.Points(12), vg.Points(-8)
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	for i, results := range lines {
		points := make(plotter.XYs, len(results))
		for k, r := range results {
			points[k] = plotter.XY{X: float64(r.Batch), Y: q.of(r)}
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
		axis.Min = math.Pow(10, math.Floor(math.Log10(axis.Min)))
		axis.Max = math.Pow(10, math.Floor(math.Log10(axis.Max))+1)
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
	const fourDigits = 999.5 // the least that would be written as 1000
	suffixes := []string{"", "K", "M", "G", "T"}
	for x >= fourDigits && len(suffixes) > 1 {
		x /= 1000
		suffixes = suffixes[1:]
	}
	return strconv.FormatFloat(x, 'g', 3, 64) + suffixes[0]
}
