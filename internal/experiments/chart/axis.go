package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// fitAxis pads an axis's range, and sets its scale and ticks. Call it after the data is added.
func fitAxis(axis *plot.Axis, log bool) {
	switch {
	case axis.Min > axis.Max: // no data
		axis.Min, axis.Max = 1, 10
	case axis.Max-axis.Min > 1e-9*math.Abs(axis.Max):
		if padding := axis.Max/30 - axis.Min/30; !log { // often enough to reach the next tick
			axis.Min, axis.Max = axis.Min-padding, axis.Max+padding
		}
	case log:
		axis.Min, axis.Max = axis.Min/2, axis.Max*2
	default:
		padding := max(1, math.Abs(axis.Max)/10)
		axis.Min, axis.Max = axis.Min-padding, axis.Max+padding
	}
	axis.Tick.Length, axis.Tick.Marker = 4, plot.TickerFunc(evenTicks)
	if log {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	}
}

func tick(value float64) plot.Tick {
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)}
}

// evenTicks steps by 1, 2 or 5 times a power of ten.
func evenTicks(lo, hi float64) (ticks []plot.Tick) {
	const maxSteps = 7
	minStep := hi/maxSteps - lo/maxSteps
	power := math.Pow(10, math.Floor(math.Log10(minStep)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power >= minStep {
			step = multiple * power
		}
	}
	for i := range maxSteps + 1 {
		if value := (math.Ceil(lo/step) + float64(i)) * step; value <= hi+step*1e-9 {
			ticks = append(ticks, tick(min(value, hi)))
		}
	}
	return ticks
}

// logTicks marks the powers of ten, and over a short range also twice and five times them.
func logTicks(lo, hi float64) (ticks []plot.Tick) {
	multiples := []float64{1}
	if hi < 4*lo {
		return evenTicks(lo, hi)
	} else if hi < 500*lo {
		multiples = []float64{1, 2, 5}
	}
	for exponent := int(math.Floor(math.Log10(lo))); exponent <= int(math.Ceil(math.Log10(hi))); exponent++ {
		for _, multiple := range multiples {
			if value := multiple * math.Pow10(exponent); lo <= value && value <= hi {
				ticks = append(ticks, tick(value))
			}
		}
	}
	return ticks
}
