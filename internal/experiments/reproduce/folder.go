package reproduce

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	reportName = "report.md"
	// The manifest has a line for each file of a run, as sha256sum prints it. It distinguishes
	// those files from the user's own.
	manifestName = ".facekern-reproduce"
)

// reserved matches every name that a run may write.
var reserved = regexp.MustCompile(`(?i)^(report\.md|paper[12]-.*\.(csv|svg|png))$`)

func manifestLine(name string, data []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
}

// earlierFiles returns the files that an earlier run left in dir, and refuses any other that is in the way.
func earlierFiles(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	manifest, _ := os.ReadFile(filepath.Join(dir, manifestName)) // without one, no file is ours
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() == manifestName {
			paths = append(paths, path)
		}
		if !reserved.MatchString(entry.Name()) {
			continue
		}
		var data []byte
		if entry.Type().IsRegular() {
			if data, err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
		if !strings.Contains(string(manifest), manifestLine(entry.Name(), data)) {
			return nil, fmt.Errorf("%s: %w, and is not as an earlier run left it; move it, or choose another folder", path, fs.ErrExist)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// checkWritable creates dir, so that a bad one is found before the experiments and not after.
func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	trial, err := os.MkdirTemp(dir, manifestName)
	if err != nil {
		return err
	}
	return os.Remove(trial)
}

// replaceFiles removes an earlier run's files from dir, and writes the new ones and their manifest.
func replaceFiles(dir string, files map[string][]byte) error {
	earlier, err := earlierFiles(dir)
	if err != nil {
		return err
	}
	for _, path := range slices.Backward(earlier) { // the manifest sorts first, and must outlive its files
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	names := slices.Sorted(maps.Keys(files))
	manifest := strings.Join(each(names, func(name string) string { return manifestLine(name, files[name]) }), "")
	err = os.WriteFile(filepath.Join(dir, manifestName), []byte(manifest), 0o666)
	for i := 0; i < len(names) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dir, names[i]), files[names[i]], 0o666)
	}
	return err
}
