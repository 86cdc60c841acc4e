package snapshot

// Past one of these limits, the error is ErrTooLarge.
const (
	MaxFileBytes    = 2 << 20 // of a file that is read as text
	MaxFileLines    = 250_000
	MaxTreeFiles    = 500_000 // files and folders in one tree
	MaxTreeDepth    = 512
	MaxChangedFiles = 200_000
	MaxCommits      = 100_000 // in a range
)

// Past one of these, the work is done less thoroughly.
const (
	// MaxRenameBytes is how much content is compared to find renamed and edited
	// files. The rest count as deleted and added.
	MaxRenameBytes = 128 << 20
	// MaxScanFetches is how many absent files a search fetches. The rest are its gaps.
	MaxScanFetches = 5_000
	// MaxBlameFetches is how many requests one blame may make. Older lines are unknown.
	MaxBlameFetches = 8
	// MaxCachedBytes is how much text a snapshot keeps. The rest is read again when asked for.
	MaxCachedBytes = 64 << 20
	// MaxFineDiffLines is how many lines, on both sides together, get a close
	// diff. Longer files get one that is still right, with larger hunks.
	MaxFineDiffLines = 100_000
)

// MaxFetchBytes bounds all fetched packs together. Past it, objects are ErrMissing.
const MaxFetchBytes = 128 << 20
