package gitdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const commandTimeout = time.Minute

// errNoMatch is git's quiet way to say that a name means nothing.
var errNoMatch = errors.New("git found nothing")

// git runs a reading command that no setting can change, and that starts no
// other program. The need says why go-git would not do.
func (d *Dir) git(need string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = cmp.Or(d.Root, d.Path)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_DIR=" + d.Path, "GIT_INDEX_FILE=" + d.indexFile,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_OPTIONAL_LOCKS=0",
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none",
	}
	return output(cmd, need)
}

func output(cmd *exec.Cmd, need string) (string, error) {
	out, err := cmd.Output()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return strings.TrimSuffix(string(out), "\n"), nil
	case !errors.As(err, &exit):
		return "", fmt.Errorf("this repository needs the git binary because of %s: install git and put it on PATH", need)
	case exit.Exited() && len(exit.Stderr) == 0:
		return "", errNoMatch
	}
	return "", fmt.Errorf("git, needed because of %s, failed (%s): check that this git version can read the repository",
		need, strings.Join(strings.Fields(string(exit.Stderr)), " "))
}

// FetchPromised has git complete a partial clone, as its own commands do. The
// user's settings apply, since they hold the way to the remote, and so does
// git's refusal to act in another user's repository.
func (d *Dir) FetchPromised(ctx context.Context, remote string, ids []string) error {
	cmd := exec.CommandContext(ctx, "git", "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags",
		"--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", remote)
	cmd.Dir = cmp.Or(d.Root, d.Path)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	cmd.WaitDelay = time.Second // ssh may outlive git and hold its pipes
	_, err := output(cmd, "objects left out of a partial clone")
	return err
}
