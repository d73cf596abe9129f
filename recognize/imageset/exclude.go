package imageset

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// patterns are globs in NFC, with forward slashes.
type patterns []string

func parsePatterns(globs []string) (patterns, error) {
	parsed := make(patterns, len(globs))
	for i, glob := range globs {
		parsed[i] = path.Clean(filepath.ToSlash(norm.NFC.String(glob)))
		if _, err := path.Match(parsed[i], ""); err != nil {
			return nil, fmt.Errorf("exclude %q: %w", glob, err)
		}
	}
	return parsed, nil
}

// match reports whether any pattern matches a relative path or its last element.
func (p patterns) match(relative string) bool {
	return slices.ContainsFunc(p, func(glob string) bool {
		whole, _ := path.Match(glob, relative) // parsePatterns has checked the syntax
		base, _ := path.Match(glob, path.Base(relative))
		return whole || base
	})
}

// matchAnyLevel also tries the folders above a path, which a walk would not have entered.
func (p patterns) matchAnyLevel(relative string) bool {
	for ; relative != "." && relative != "/"; relative = path.Dir(relative) {
		if p.match(relative) {
			return true
		}
	}
	return false
}
