// Package labelled reads the model-labelled eyes that come with a folder of photographs.
package labelled

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Eyes returns the pairs of eyes in each file, as x + iy, from the folder's faces.csv. Its columns are the file, a box
// of four numbers, and the x and y of each eye.
func Eyes(folder string) (map[string][][2]complex128, error) {
	path := filepath.Join(folder, "faces.csv")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, err
	} else if len(records) < 2 || len(records[0]) < 9 {
		return nil, fmt.Errorf("%s needs a header and rows of nine columns or more", path)
	}
	eyes := map[string][][2]complex128{}
	for _, record := range records[1:] {
		var x1, y1, x2, y2 float64
		if _, err := fmt.Sscan(strings.Join(record[5:9], " "), &x1, &y1, &x2, &y2); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, record[0], err)
		}
		eyes[record[0]] = append(eyes[record[0]], [2]complex128{complex(x1, y1), complex(x2, y2)})
	}
	return eyes, nil
}
