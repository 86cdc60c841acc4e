package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcp-review/host/review"
	"mcp-review/internal/config"
	"mcp-review/internal/outfile"
)

// Dismiss adds a finding to the config's dismissed list.
func (a *App) Dismiss(id, reason string) error {
	id = strings.ToLower(strings.TrimSpace(id))
	switch {
	case len(id) != review.IDLength || strings.Trim(id, "0123456789abcdef") != "":
		return fmt.Errorf("%q is not a finding's id; copy its %d hexadecimal digits from the report", id, review.IDLength)
	case strings.TrimSpace(reason) == "":
		return errors.New("a dismissal needs a reason; pass --reason TEXT")
	}
	path := a.settings.ConfigFile
	if path == "" {
		if a.repo.Root() == "" {
			return errors.New("a bare repository has no config to edit; run this in a work tree")
		}
		name, err := a.workTreeConfigName()
		if err != nil {
			return err
		}
		path = filepath.Join(a.repo.Root(), cmp.Or(name, config.FileNames[0]))
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if data, err = config.AddDismissal(path, data, config.Dismissal{ID: id, Reason: reason}); err != nil {
		return err
	}
	if err := outfile.Write(path, data); err != nil {
		return err
	}
	a.Logf("dismissed %s in %s; commit and push that file", id, path)
	return nil
}
