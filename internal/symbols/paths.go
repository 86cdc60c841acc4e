package symbols

import (
	"iter"
	"path"
	"slices"
	"strings"

	"mcp-review/internal/snapshot"
)

func comparePath(entry snapshot.Entry, file string) int { return strings.Compare(entry.Path, file) }

// Under returns the part of a sorted file list that lies in a folder, at any depth. "." is the root.
func Under(files []snapshot.Entry, dir string) []snapshot.Entry {
	if dir == "." {
		return files
	}
	start, _ := slices.BinarySearchFunc(files, dir+"/", comparePath)
	end, _ := slices.BinarySearchFunc(files, dir+string('/'+1), comparePath)
	return files[start:end]
}

// Children yields the name of each file and folder directly in dir, with the
// files that it stands for. A folder's name ends in a slash.
func Children(files []snapshot.Entry, dir string) iter.Seq2[string, []snapshot.Entry] {
	return func(yield func(string, []snapshot.Entry) bool) {
		prefix := dir + "/"
		for rest := Under(files, dir); len(rest) > 0; {
			name, _, isDir := strings.Cut(strings.TrimPrefix(rest[0].Path, prefix), "/")
			held := rest[:1]
			if isDir {
				held, name = Under(rest, path.Join(dir, name)), name+"/"
			}
			if !yield(name, held) {
				return
			}
			rest = rest[max(len(held), 1):]
		}
	}
}

// Ancestors yields the folders above a path, nearest first, ending with ".".
func Ancestors(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		dir := path.Dir(file)
		for yield(dir) && dir != "." && dir != "/" {
			dir = path.Dir(dir)
		}
	}
}

// Within reports whether the path is dir or lies under it.
func Within(file, dir string) bool {
	rest, ok := strings.CutPrefix(file, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// sharedDepth counts the leading folders that two paths have in common.
func sharedDepth(a, b string) int {
	depth := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			depth++
		}
	}
	return depth
}

// nearest keeps the candidates that share the most folders with a file.
func nearest(file string, candidates []string) []string {
	best := 0
	for _, candidate := range candidates {
		best = max(best, sharedDepth(file, candidate))
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool { return sharedDepth(file, candidate) < best })
}
