package gitdir

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
)

const maxIncludeDepth = 10 // as in git

// setting is one line of a config file. Section and key are in lower case.
type setting struct{ section, subsection, key, value string }

type settings []setting

func (all settings) get(section, subsection, key string) string {
	for _, s := range slices.Backward(all) {
		if s.section == section && s.subsection == subsection && s.key == key {
			return s.value
		}
	}
	return ""
}

// config reads the repository's own settings: never the user's or the system's.
func (d *Dir) config() (settings, error) {
	return d.readConfig(filepath.Join(d.Common, "config"), maxIncludeDepth)
}

func (d *Dir) readConfig(path string, depth int) (settings, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || depth == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	all, err := decodeConfig(data)
	if err != nil {
		if all, err = d.listConfig(path); err != nil {
			return nil, err
		}
	}
	for _, s := range slices.Clone(all) {
		if s.key == "path" && (s.section == "include" || s.section == "includeif" && d.meets(s.subsection)) {
			included, _ := d.readConfig(relativeTo(filepath.Dir(path), s.value), depth-1) // may be another user's
			all = append(all, included...)
		}
	}
	return all, nil
}

func (d *Dir) meets(condition string) bool {
	pattern, ok := strings.CutPrefix(condition, "gitdir:")
	matched, _ := doublestar.Match(pattern, d.Path)
	return ok && matched
}

func decodeConfig(data []byte) (settings, error) {
	config := gitconfig.New()
	if err := gitconfig.NewDecoder(bytes.NewReader(data)).Decode(config); err != nil {
		return nil, err
	}
	var all settings
	add := func(section, subsection string, options gitconfig.Options) {
		for _, option := range options {
			all = append(all, setting{strings.ToLower(section), subsection, strings.ToLower(option.Key), option.Value})
		}
	}
	for _, section := range config.Sections {
		add(section.Name, "", section.Options)
		for _, sub := range section.Subsections {
			add(section.Name, sub.Name, sub.Options)
		}
	}
	return all, nil
}

// listConfig is for files that git accepts and go-git does not.
func (d *Dir) listConfig(path string) (settings, error) {
	out, err := d.git("unusual syntax in its config", "config", "--file", path, "--list", "-z")
	var all settings
	for line := range strings.SplitSeq(out, "\x00") {
		name, value, _ := strings.Cut(line, "\n")
		if section, rest, ok := strings.Cut(name, "."); ok {
			last := strings.LastIndexByte(rest, '.')
			all = append(all, setting{section, rest[:max(last, 0)], rest[last+1:], value})
		}
	}
	return all, err
}

// Origin is a remote as the repository's config describes it.
type Origin struct{ Name, URL, Username, Password, CAFile string }

// Origin returns the remote named origin, or else the first one.
func (d *Dir) Origin() (Origin, bool) {
	config, _ := d.config() // Find has reported an unreadable one
	var o Origin
	for _, s := range config {
		if s.section == "remote" && s.key == "url" && (o.Name == "" || s.subsection == "origin" && o.Name != "origin") {
			o.Name, o.URL = s.subsection, s.value
		}
	}
	if rewrite := config.longestRewrite(o.URL); rewrite.value != "" {
		o.URL = rewrite.subsection + strings.TrimPrefix(o.URL, rewrite.value)
	}
	for _, s := range config {
		if s.section != "http" || !covers(s.subsection, o.URL) {
			continue
		}
		switch fields := strings.Fields(s.value); {
		case s.key == "sslcainfo":
			o.CAFile = s.value
		case s.key == "extraheader" && len(fields) == 3 && strings.EqualFold(fields[0]+fields[1], "authorization:basic"):
			pair, _ := base64.StdEncoding.DecodeString(fields[2])
			o.Username, o.Password, _ = strings.Cut(string(pair), ":")
		}
	}
	return o, o.URL != ""
}

func (all settings) longestRewrite(url string) (longest setting) {
	for _, s := range all {
		if s.section == "url" && s.key == "insteadof" && strings.HasPrefix(url, s.value) && len(s.value) > len(longest.value) {
			longest = s
		}
	}
	return longest
}

// covers reports whether settings for the prefix apply to the URL.
func covers(prefix, url string) bool {
	return prefix == "" || strings.HasPrefix(url+"/", strings.TrimSuffix(prefix, "/")+"/")
}

// Upstream names the ref that the branch follows, or "".
func (d *Dir) Upstream(branch string) string {
	config, _ := d.config()
	remote, merge := config.get("branch", branch, "remote"), config.get("branch", branch, "merge")
	if remote == "." || merge == "" {
		return merge
	}
	for _, s := range config {
		if s.section != "remote" || s.subsection != remote || s.key != "fetch" {
			continue
		}
		source, target, _ := strings.Cut(strings.TrimPrefix(s.value, "+"), ":")
		if source == merge {
			return target
		}
		if prefix, wild := strings.CutSuffix(source, "*"); wild && strings.HasPrefix(merge, prefix) {
			return strings.Replace(target, "*", merge[len(prefix):], 1)
		}
	}
	return ""
}
