package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"mcp-review/eval/corpus"
)

// study is one run over a corpus. All of it lives in one work folder.
type study struct {
	Corpus, Clones, Binary string
	Kinds, Only            string
	JobSize, ToolRounds    int
	// Salt makes the names of folders say nothing about their cases.
	Salt string

	dir    string
	trials []*trial
}

// newStudy reads the flags that start a run, and sets up its work folder.
func newStudy(flags *flag.FlagSet, args []string) (*study, error) {
	s := &study{Salt: rand.Text()}
	flags.StringVar(&s.Corpus, "corpus", "", "the corpus file")
	flags.StringVar(&s.Clones, "clones", "", "the folder of clones")
	flags.StringVar(&s.Binary, "binary", "", "the built mcp-review")
	flags.StringVar(&s.Kinds, "kinds", "regression,clean", "the kinds of case: regression, clean, benchmark")
	flags.StringVar(&s.Only, "only", "", "only these case ids, separated by commas")
	flags.IntVar(&s.JobSize, "job-size", 0, "most bytes of diff in one job (default: the binary's)")
	flags.IntVar(&s.ToolRounds, "tool-rounds", 2, "most look-up rounds in a job")
	if err := s.parse(flags, args); err != nil {
		return nil, err
	}
	for _, path := range []*string{&s.Corpus, &s.Clones, &s.Binary} {
		if _, err := os.Stat(*path); err != nil {
			return nil, fmt.Errorf("-corpus, -clones and -binary must each name a path that exists: %w", err)
		}
		absolute, err := filepath.Abs(*path)
		if err != nil {
			return nil, err
		}
		*path = absolute
	}
	if exists(s.settingsFile()) {
		return nil, fmt.Errorf("%s already holds a run: name a new folder", s.dir)
	}
	if err := s.loadTrials(); err != nil {
		return nil, err
	}
	for _, t := range s.trials {
		if _, err := corpus.Clone(s.Clones, t.Repo); err != nil {
			return nil, err
		}
	}
	return s, writeJSON(s.settingsFile(), s)
}

// openStudy continues the run in the work folder that the arguments name.
func openStudy(flags *flag.FlagSet, args []string) (*study, error) {
	s := &study{}
	if err := s.parse(flags, args); err != nil {
		return nil, err
	}
	if err := readJSON(s.settingsFile(), s); err != nil {
		return nil, fmt.Errorf("%s holds no run; start one with prepare or provider: %w", s.dir, err)
	}
	return s, s.loadTrials()
}

func (s *study) parse(flags *flag.FlagSet, args []string) (err error) {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() != 1 {
		return errors.New("name one work folder, after the flags")
	}
	s.dir, err = filepath.Abs(flags.Arg(0))
	return err
}

func (s *study) settingsFile() string { return filepath.Join(s.dir, "private", "run.json") }

func (s *study) loadTrials() error {
	var kinds []corpus.Kind
	for kind := range strings.SplitSeq(s.Kinds, ",") {
		kinds = append(kinds, corpus.Kind(kind))
	}
	cases, err := corpus.Load(s.Corpus, kinds...)
	if err != nil {
		return err
	}
	for _, c := range cases {
		if s.Only == "" || slices.Contains(strings.Split(s.Only, ","), c.ID) {
			s.trials = append(s.trials, &trial{Case: c, study: s, name: s.neutralName(c.ID)})
		}
	}
	if len(s.trials) == 0 {
		return fmt.Errorf("no case of kind %s has an id in %q", s.Kinds, s.Only)
	}
	return nil
}

func (s *study) neutralName(parts ...string) string {
	sum := sha256.Sum256([]byte(s.Salt + strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}

// each goes on past a trial that fails, so that one bad case does not stop a run.
func (s *study) each(do func(*trial) error) error {
	var failures []error
	for _, t := range s.trials {
		if err := do(t); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", t.ID, err))
		}
	}
	return errors.Join(failures...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func writeFile(path, content string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), mode)
}

func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return writeFile(path, string(data)+"\n", 0o600)
}

func readJSON[T any](path string, value *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
