package analyzer

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"mcp-review/internal/snapshot"
)

// maxBaseDepth ends a chain of uriBaseId references that loops.
const maxBaseDepth = 8

type artifactLocation struct {
	URI       string
	URIBaseID string
	Index     *int
}

// locator turns the locations of one run into paths of the repository.
type locator struct {
	run   *sarifRun
	snap  *snapshot.Snapshot
	roots []string
}

func newLocator(run *sarifRun, snap *snapshot.Snapshot, dir string) locator {
	l := locator{run: run, snap: snap, roots: []string{dir}}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		l.roots = append(l.roots, resolved)
	}
	return l
}

// path returns "" for a location outside the repository.
func (l locator) path(at artifactLocation) string {
	if i := at.Index; at.URI == "" && i != nil && *i >= 0 && *i < len(l.run.Artifacts) {
		at = l.run.Artifacts[*i].Location
	}
	// Many tools write a plain path where a URI belongs, so "100%25.go" may be a file's real name.
	for _, decode := range []func(string) string{decodeURI, func(uri string) string { return strings.TrimPrefix(uri, "file://") }} {
		if file := l.inRepository(l.join(at, decode)); file != "" {
			return file
		}
	}
	return ""
}

func (l locator) join(at artifactLocation, decode func(string) string) string {
	file := decode(at.URI)
	for range maxBaseDepth {
		base, defined := l.run.OriginalURIBaseIDs[at.URIBaseID]
		if !defined || path.IsAbs(file) {
			break
		}
		file, at = path.Join(decode(base.URI), file), base
	}
	return path.Clean(file)
}

func decodeURI(uri string) string {
	parsed, err := url.Parse(strings.ReplaceAll(uri, `\`, "/"))
	if err != nil {
		return uri
	}
	return parsed.Path
}

func (l locator) inRepository(file string) string {
	for _, root := range l.roots {
		if relative, inside := strings.CutPrefix(file, strings.TrimSuffix(root, "/")+"/"); inside && root != "" {
			file = relative
			break
		}
	}
	// A report made outside a container names the checkout by another path: take the longest ending that exists.
	for elsewhere := path.IsAbs(file); file != ""; _, file, _ = strings.Cut(file, "/") {
		if _, err := l.snap.Entry(snapshot.Head, file); err == nil {
			return file
		}
		if !elsewhere {
			break
		}
	}
	return ""
}
