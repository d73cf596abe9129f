package synth

// Sitter is a shot of a person, and the square of a scene that it fills.
type Sitter struct{ Person, Shot, Top, Left, Side int }

// Scene returns a wide picture of rows×cols: the sitters before a tiled wall whose pattern depends on the room.
func Scene(rows, cols, room int, sitters ...Sitter) []float32 {
	pixels := make([]float32, rows*cols)
	for i := range pixels {
		across, down := i%cols/(13+7*(room%5)), i/cols/(11+5*(room%7))
		pixels[i] = float32(60 + (across*37+down*59+room*101)%130)
	}
	for _, s := range sitters {
		portrait := make([]float64, s.Side*s.Side)
		Face(portrait, s.Side, s.Side, s.Person, s.Shot)
		for i, v := range portrait {
			pixels[(s.Top+i/s.Side)*cols+s.Left+i%s.Side] = float32(v)
		}
	}
	return pixels
}
