package netpbm

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const anyLength = math.MaxInt

type header struct {
	width, height int
	depth         int // samples per pixel: grey or RGB, then perhaps alpha
	maximum       int
	plain         bool // the samples are text
	bitmap        bool // the samples are single bits, and 1 is black
}

// readHeader returns the header and what follows its last word.
func readHeader(data []byte) (header, []byte, error) {
	s := scanner{rest: withoutBOM(data)}
	if !bytes.HasPrefix(s.rest, []byte("P")) {
		return header{}, nil, errors.New("no magic number")
	}
	h := header{depth: 1, maximum: 1}
	switch magic := string(s.word(3)); magic {
	case "P1", "P4":
		h.plain, h.bitmap = magic == "P1", true
		h.width, h.height = s.number(anyLength), s.number(anyLength)
	case "P3", "P6":
		h.depth = 3
		fallthrough
	case "P2", "P5":
		h.plain = magic == "P2" || magic == "P3"
		h.width, h.height, h.maximum = s.number(anyLength), s.number(anyLength), s.number(anyLength)
	case "P7":
		h = readPAMFields(&s)
	default:
		s.fail(errors.New("unknown magic number"))
	}
	return h, s.rest, s.err
}

func readPAMFields(s *scanner) (h header) {
	for s.err == nil {
		switch field := string(s.word(anyLength)); field {
		case "WIDTH":
			h.width = s.number(anyLength)
		case "HEIGHT":
			h.height = s.number(anyLength)
		case "DEPTH":
			h.depth = s.number(anyLength)
		case "MAXVAL":
			h.maximum = s.number(anyLength)
		case "TUPLTYPE":
			s.skipLine()
		case "ENDHDR":
			return h
		default:
			s.fail(fmt.Errorf("unknown header field %.20q", field))
		}
	}
	return h
}

func (h header) validate() error {
	switch {
	case h.width == 0 || h.height == 0:
		return errors.New("the header gives a size of zero")
	case h.maximum < 1 || h.maximum > math.MaxUint16:
		return fmt.Errorf("the maximum %d is outside 1–65535", h.maximum)
	case h.depth < 1 || h.depth > 4:
		return fmt.Errorf("the depth %d is outside 1–4", h.depth)
	}
	return nil
}

// withoutBOM removes a byte order mark and converts UTF-16, which Windows editors and shells write, to UTF-8.
func withoutBOM(data []byte) []byte {
	if len(data) == 0 || data[0] == 'P' {
		return data
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad text is replaced, not refused
	return text
}
