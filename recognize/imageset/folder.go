package imageset

import "slices"

// folder is a directory with images somewhere beneath it.
type folder struct {
	name     string // in NFC
	path     string
	relative string // to the top of the walk, in NFC with forward slashes
	images   []string
	folders  []*folder
}

func (f *folder) isLeaf() bool { return len(f.folders) == 0 }

// allImages returns the paths of f's own images and then of those beneath it.
func (f *folder) allImages() []string {
	images := slices.Clone(f.images)
	for _, sub := range f.folders {
		images = append(images, sub.allImages()...)
	}
	return images
}

// prune drops the folders that lead to no image, and reports whether f is one.
func (f *folder) prune() bool {
	f.folders = slices.DeleteFunc(f.folders, (*folder).prune)
	return len(f.images)+len(f.folders) == 0
}

// absorb takes over the contents of other, joining folders of the same name.
func (f *folder) absorb(other *folder) {
	f.images = append(f.images, other.images...)
	byName := make(map[string]*folder, len(f.folders))
	for _, sub := range f.folders {
		byName[sub.name] = sub
	}
	for _, sub := range other.folders {
		if twin := byName[sub.name]; twin != nil {
			twin.absorb(sub)
		} else {
			f.folders = append(f.folders, sub)
		}
	}
}
