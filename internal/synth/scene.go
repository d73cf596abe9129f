package synth

// Sitter places one shot of a person in a scene, in the square with the given corner and side in pixels.
type Sitter struct{ Person, Shot, Top, Left, Side int }

// Scene returns a wide picture of rows×cols: the faces in front of a tiled wall, whose pattern room seeds.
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
