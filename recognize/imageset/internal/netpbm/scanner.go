package netpbm

import (
	"bytes"
	"errors"
	"fmt"
	"math"
)

var errCutShort = errors.New("the file is cut short")

// scanner reads the text parts of a file. It keeps its first error.
type scanner struct {
	rest []byte
	err  error
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }
func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// skipLine stops at the line break, which a binary raster may follow.
func (s *scanner) skipLine() {
	end := bytes.IndexAny(s.rest, "\r\n")
	if end < 0 {
		end = len(s.rest)
	}
	s.rest = s.rest[end:]
}

// more skips white space and comments, and reports whether anything is left.
func (s *scanner) more() bool {
	for len(s.rest) > 0 {
		switch b := s.rest[0]; {
		case b == '#':
			s.skipLine()
		case isSpace(b):
			s.rest = s.rest[1:]
		default:
			return true
		}
	}
	return false
}

// word returns the next run of characters, cut to maxLen bytes.
func (s *scanner) word(maxLen int) []byte {
	if !s.more() {
		s.fail(errCutShort)
	}
	n := 0
	for n < min(maxLen, len(s.rest)) && !isSpace(s.rest[n]) && s.rest[n] != '#' {
		n++
	}
	word := s.rest[:n]
	s.rest = s.rest[n:]
	return word
}

// number saturates, so that an absurd size is refused as too large.
func (s *scanner) number(maxLen int) int {
	word := s.word(maxLen)
	var n int64
	for _, b := range word {
		if !isDigit(b) {
			s.fail(fmt.Errorf("%.20q is not a whole number", word))
			return 0
		}
		n = min(n*10+int64(b-'0'), math.MaxInt32)
	}
	return int(n)
}
