// Command demo lays out the folders that "make demo" trains on and identifies: people to enrol, and
// visitors that training never sees, some of whom are strangers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/recognize/imageset"
)

const (
	generatedPeople, generatedShots = 22, 6
	maxVisitors, strangers          = 8, 2
)

func main() {
	log.SetFlags(0)
	faces := flag.String("faces", "", "a folder of real faces, in place of generated ones")
	out := flag.String("o", "", "a new folder to make")
	flag.Parse()
	if err := layOut(*faces, *out); err != nil {
		log.Fatal(err)
	}
}

// layOut fills out/people and out/visitors. The last people are left out of training, as strangers.
func layOut(faces, out string) error {
	if faces == "" {
		fmt.Println("These faces are synthetic: the project draws them, and they show no real person.")
		faces = filepath.Join(out, "generated")
		if err := synth.WriteFolder(faces, generatedPeople, 0, generatedShots, 112, 92); err != nil {
			return err
		}
	}
	set, err := imageset.Scan(faces)
	if err != nil {
		return err
	}
	var people [][]imageset.File
	for i, file := range set.Files {
		if i == 0 || file.Person != set.Files[i-1].Person {
			people = append(people, nil)
		}
		people[len(people)-1] = append(people[len(people)-1], file)
	}
	known := max(min(2, len(people)), len(people)-strangers)
	for i, files := range people {
		if i >= known {
			err = link(files[0], out, "visitors", "stranger-"+files[0].Person)
			files = nil
		} else if i < maxVisitors && len(files) > 1 {
			err = link(files[0], out, "visitors", files[0].Person)
			files = files[1:]
		}
		for n, file := range files {
			err = errors.Join(err, link(file, out, "people", file.Person, fmt.Sprint(n+1)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// link makes a symbolic link to a file, so that no face is copied.
func link(file imageset.File, place ...string) error {
	target, err := filepath.Abs(file.Path)
	name := filepath.Join(place...) + filepath.Ext(file.Path)
	return errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(target, name))
}
