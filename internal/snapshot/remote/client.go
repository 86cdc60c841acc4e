// Package remote talks to a git server through go-git's transports. It takes
// and gives packs as bytes, and writes nothing to disk.
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/file"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

const (
	connectTimeout = 15 * time.Second
	answerTimeout  = time.Minute
	// ExchangeTimeout bounds one fetch or push, with its retries.
	ExchangeTimeout = 5 * time.Minute

	attempts       = 3
	retryPause     = 200 * time.Millisecond
	maxReasonBytes = 200
)

// Errors to test for with errors.Is.
var (
	ErrGone     = errors.New("not on the remote")
	ErrConflict = errors.New("the ref was changed by another run")
)

// Options are a server and the way to it.
type Options struct{ URL, Username, Password, CAFile string }

// Client is not safe for concurrent use.
type Client struct {
	endpoint  transport.Endpoint // holds no credentials
	auth      transport.AuthMethod
	password  string
	transport transport.Transport
	http      *http.Client // nil for a folder
	session   *session
}

// New checks the options and connects to nothing.
func New(o Options) (*Client, error) {
	endpoint, err := transport.NewEndpoint(o.URL)
	if err != nil || o.URL == "" {
		return nil, errors.New("the remote's URL is not valid: set it with git remote set-url") // the URL may hold a token
	}
	if o.Password == "" {
		o.Username, o.Password = endpoint.User, endpoint.Password
	}
	endpoint.User, endpoint.Password = "", ""
	endpoint.Path = strings.TrimSuffix(endpoint.Path, "/")
	c := &Client{endpoint: *endpoint, password: cmp.Or(o.Password, o.Username)}
	switch endpoint.Protocol {
	case "file":
		c.transport = file.DefaultClient
	case "http", "https":
		if c.http, err = httpClient(cmp.Or(o.CAFile, os.Getenv("GIT_SSL_CAINFO"))); err != nil {
			return nil, err
		}
		// go-git drops the credentials at a redirect to another host, port or scheme.
		c.transport = githttp.NewClient(c.http)
		if c.password != "" {
			c.auth = &githttp.BasicAuth{Username: cmp.Or(o.Username, "x-access-token"), Password: o.Password}
		}
	default:
		return nil, fmt.Errorf("cannot reach a remote over %s: give it an https URL", endpoint.Protocol)
	}
	return c, nil
}

func httpClient(caFile string) (*http.Client, error) {
	roundTripper := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: answerTimeout,
		IdleConnTimeout:       answerTimeout,
	}
	if caFile != "" {
		bundle, err := os.ReadFile(caFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA file (%w): correct GIT_SSL_CAINFO, or mount the file", err)
		}
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM(bundle) {
			return nil, fmt.Errorf("the CA file %q holds no certificate: it must be in PEM form", caFile)
		}
		roundTripper.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return &http.Client{Transport: roundTripper}, nil
}

// exchange runs a conversation with the server, again after a passing failure.
func (c *Client) exchange(ctx context.Context, converse func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, ExchangeTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		err := converse(ctx)
		if err == nil {
			return nil
		}
		c.Forget()
		if attempt == attempts || !passing(err) {
			return c.explain(err)
		}
		select {
		case <-ctx.Done():
			return c.explain(ctx.Err())
		case <-time.After(retryPause * time.Duration(attempt)):
		}
	}
}

func passing(err error) bool {
	var final *finalError
	return !errors.As(err, &final) && !denied(err) && !untrusted(err) && !strings.Contains(err.Error(), "timeout")
}

func denied(err error) bool {
	return errors.Is(err, transport.ErrAuthenticationRequired) || errors.Is(err, transport.ErrAuthorizationFailed) ||
		errors.Is(err, transport.ErrRepositoryNotFound)
}

// go-git flattens some causes to text.
func untrusted(err error) bool { return strings.Contains(err.Error(), "x509: ") }

// finalError is an answer that asking again will not change.
type finalError struct{ error }

func (e *finalError) Unwrap() error { return e.error }

// failure words an error in one line that holds no credentials.
type failure struct {
	text  string
	cause error
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.cause }

func (c *Client) explain(err error) error {
	reason := err.Error()
	if c.password != "" {
		reason = strings.ReplaceAll(reason, c.password, "***")
	}
	reason = strings.Join(strings.FieldsFunc(reason, func(r rune) bool { return r <= ' ' || r >= 0x7f }), " ")
	reason = strings.TrimSuffix(reason[:min(len(reason), maxReasonBytes)], ":")
	switch {
	case denied(err):
		reason += "; check the token and its permissions"
	case untrusted(err):
		reason += "; name the server's CA file in GIT_SSL_CAINFO"
	}
	return &failure{c.endpoint.String() + ": " + reason, err}
}
