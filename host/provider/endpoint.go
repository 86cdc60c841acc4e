package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"mcp-review/report"
)

// The limits on one request.
const (
	DefaultRequestTimeout = 5 * time.Minute
	MaxAttempts           = 5
	// MaxRetryWait bounds the sum of the waits between attempts.
	MaxRetryWait     = 90 * time.Second
	MaxResponseBytes = 4 << 20

	firstBackoff   = 500 * time.Millisecond
	longestWait    = 24 * time.Hour
	maxQuotedRunes = 300
)

// doer is the HTTP client that both SDKs accept.
type doer interface {
	Do(*http.Request) (*http.Response, error)
}

// endpoint is the HTTP client under both SDKs, so that every wire format gets
// the same timeouts, retries and diagnoses. Its errors are of type *failure.
type endpoint struct {
	model   Model
	key     string
	timeout time.Duration
	backoff time.Duration
	client  *http.Client
	meter   *meter

	// halted ends, with the failure as its cause, once further requests are pointless.
	halted context.Context
	halt   context.CancelCauseFunc

	mu sync.Mutex
	// outages counts the requests that were given up since the last good response.
	outages int
}

func newEndpoint(o Options, m *meter) *endpoint {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = MaxInFlight
	e := &endpoint{
		model: o.Model, key: strings.TrimSpace(o.Key), meter: m,
		timeout: cmp.Or(o.RequestTimeout, DefaultRequestTimeout), backoff: cmp.Or(o.backoff, firstBackoff),
		client: &http.Client{
			Transport: transport,
			// A redirect would carry the key and the code to a place that nobody named.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	e.halted, e.halt = context.WithCancelCause(context.Background())
	if e.key == "" && o.Model.NeedsKey() {
		e.halt(failed(report.FaultKey, "no key: set %s, choose another --model, or pass --checks-only", o.Model.KeyEnv))
	}
	if strings.ContainsFunc(e.key, unicode.IsControl) {
		e.halt(failed(report.FaultKey, "%s holds more than one line: set it to the key alone", o.Model.KeyEnv))
	}
	return e
}

// Do sends the request until it gets a good response, or the limits are reached.
func (e *endpoint) Do(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	defer e.meter.busy(waitingForModel)()
	var waited time.Duration
	for attempt := 1; ; attempt++ {
		if err := cmp.Or(ctx.Err(), context.Cause(e.halted)); err != nil {
			return nil, err
		}
		response, f := e.attempt(request)
		if f == nil {
			e.note(nil)
			return response, nil
		}
		backoff := e.backoff << (attempt - 1)
		wait := max(f.retryAfter, backoff-rand.N(backoff/4))
		waited += wait
		deadline, hasDeadline := ctx.Deadline()
		if !f.transient || attempt == MaxAttempts || waited > MaxRetryWait || (hasDeadline && wait > time.Until(deadline)) {
			if attempt > 1 {
				f.message += fmt.Sprintf(" (tried %d times)", attempt)
			}
			if f.retryAfter >= time.Second {
				f.message += fmt.Sprintf("; it asks for a wait of %s", f.retryAfter.Round(time.Second))
			}
			e.note(f)
			return nil, f
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		case <-e.halted.Done():
		}
	}
}

func (e *endpoint) attempt(request *http.Request) (*http.Response, *failure) {
	ctx, cancel := context.WithTimeout(request.Context(), e.timeout)
	defer cancel()
	e.meter.add(func(u *report.Usage) {
		u.Requests++
		u.RequestBytes += int(request.ContentLength)
	})
	response, body, err := e.exchange(request.Clone(ctx))
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		// No retry: the provider may still be working on it, and will bill for it.
		f := failed(report.FaultTimeout, "timed out: the provider sent no answer within %s", e.timeout)
		f.outage = true
		return nil, f
	case err != nil:
		return nil, e.connectionFailure(err)
	case len(body) > MaxResponseBytes:
		return nil, failed(report.FaultAnswer, "the provider's reply is larger than the limit of %d MiB", MaxResponseBytes>>20)
	}
	response.Header.Set("Content-Type", "application/json")
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, e.responseFailure(response, body)
}

func (e *endpoint) exchange(request *http.Request) (response *http.Response, body []byte, err error) {
	if request.Body, err = request.GetBody(); err != nil {
		return nil, nil, err
	}
	if response, err = e.client.Do(request); err != nil {
		return nil, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(response.Body, MaxResponseBytes+1))
	return response, body, err
}

// note records how a request ended, and halts the run when the rest would end the same way.
func (e *endpoint) note(f *failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if f == nil {
		e.outages = 0
		return
	}
	if f.outage {
		e.outages++
	}
	if f.fatal || e.outages >= MaxInFlight {
		e.halt(f)
	}
}

// quote makes a provider's or a model's words fit for a fault: one short line, without the key.
func (e *endpoint) quote(text string) string {
	line := []rune(strings.Join(strings.Fields(e.redact(text)), " "))
	if len(line) > maxQuotedRunes {
		return string(line[:maxQuotedRunes]) + "..."
	}
	return cmp.Or(string(line), "(nothing)")
}

func (e *endpoint) redact(text string) string {
	// A placeholder such as "x" is no secret, and would match everywhere.
	const shortestSecret = 4
	if len(e.key) < shortestSecret {
		return text
	}
	return strings.ReplaceAll(text, e.key, "[key]")
}
