package snapshot

// Renames maps base paths to head paths.
type Renames map[string]string

// Renames lists the files that the range moved.
func (s *Snapshot) Renames() Renames {
	renames := Renames{}
	for _, c := range s.Changes() {
		if c.Kind == Renamed {
			renames[c.OldPath] = c.Path
		}
	}
	return renames
}

// Apply gives the head path of a base path.
func (r Renames) Apply(path string) string {
	if moved, found := r[path]; found {
		return moved
	}
	return path
}
