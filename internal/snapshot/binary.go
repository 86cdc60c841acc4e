package snapshot

import (
	"bytes"
	"cmp"
	"path"
	"strings"
	"unicode/utf8"

	"mcp-review/internal/snapshot/objects"
)

// A binary file is skipped and the run stays green, so bytes alone must not
// make one: anyone can put a NUL in a comment.
const (
	sourceNames = " asm astro bash bat bazel bzl c cc cfg cjs clj cljs cmake cmd conf cpp cs cshtml csproj css csv cts cu cxx " +
		"dart dockerfile el env erb erl ex exs f90 fish fs gemfile go gradle graphql groovy h hcl hh hpp hs htm html hxx ini " +
		"ipynb java jenkinsfile jl js json jsonc jsp jsx kt kts less lisp lua m makefile md mdx mjs mk ml mm mts nim nix pas " +
		"php phtml pl pm properties proto ps1 psd1 psm1 py pyi pyx r rake rakefile rb rc reg rs rst sass scala scss sh sol " +
		"sql svelte svg swift tcl tex tf tfvars toml ts tsx txt v vb vbs vue xaml xml yaml yml zig zsh "
	binaryNames = " 7z a aar apk avi avif bin bmp bz2 class dat db deb der dll dmg doc docx dylib eot exe flac gif gz heic " +
		"icns ico idx iso jar jks jpeg jpg lib mkv mo mov mp3 mp4 npy npz o obj ogg onnx otf p12 pack parquet pb pdb pdf " +
		"pfx pkl png ppt pptx psd pt pyc rar rpm so sqlite tar tgz tif tiff ttf war wasm wav webm webp whl woff woff2 " +
		"xls xlsx xz zip zst "
)

func hasSourceName(file string) bool {
	return listed(sourceNames, cmp.Or(path.Ext(file), path.Base(file)))
}

func hasBinaryName(file string) bool { return listed(binaryNames, path.Ext(file)) }

func listed(list, extension string) bool {
	word := strings.ToLower(strings.TrimPrefix(extension, "."))
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

// isBinary judges a file by its name and its first bytes.
func isBinary(file string, data []byte) bool {
	sample := data[:min(len(data), objects.SampleBytes)]
	hasNUL := bytes.IndexByte(sample, 0) >= 0
	switch {
	case hasSourceName(file) || bytes.HasPrefix(sample, []byte("#!")):
		return false
	case hasBinaryName(file):
		return hasNUL || !utf8.Valid(data)
	case !hasNUL || hasUTF16Mark(sample):
		return false
	}
	// Text keeps some printable bytes and few control codes in any encoding.
	var printable, control int
	for _, b := range sample {
		switch {
		case b >= ' ' || b >= '\t' && b <= '\r':
			printable++
		case b != 0:
			control++
		}
	}
	return control*50 > printable || printable*5 < len(sample)
}

func hasUTF16Mark(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// appendFetchable adds the entry's blob, unless it has none or is not worth a
// download: an absent file with a binary name is taken to be one.
func appendFetchable(ids []ID, e Entry) []ID {
	if e.Mode == Symlink || e.Mode.IsFile() && !hasBinaryName(e.Path) {
		return append(ids, e.ID)
	}
	return ids
}
