package provider

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcp-review/report"
)

// failure is why a request or a job failed, and what may be done about it.
type failure struct {
	kind    report.FaultKind
	message string
	// transient may pass on another try, which should wait at least retryAfter.
	transient  bool
	retryAfter time.Duration
	// outage suggests that the provider is down, if other jobs fail too.
	outage bool
	// fatal would fail every other job in the same way.
	fatal bool
	// overflow means that a smaller job may pass.
	overflow bool
	// needsResponses means that the model wants the Responses API in place of chat.
	needsResponses bool
}

func (f *failure) Error() string { return f.message }

func failed(kind report.FaultKind, format string, args ...any) *failure {
	return &failure{kind: kind, message: fmt.Sprintf(format, args...)}
}

func overflowed(detail string) *failure {
	f := failed(report.FaultProvider, "the job does not fit the model's context window (%s); use a model with a larger one", detail)
	f.overflow = true
	return f
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// connectionFailure classifies an error that came in place of a response.
func (e *endpoint) connectionFailure(err error) *failure {
	f := failed(report.FaultProvider, "the connection to %s failed: %v", e.model.BaseURL, cmp.Or(errors.Unwrap(err), err))
	network, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	misaddressed := untrusted || errors.Is(err, http.ErrSchemeMismatch)
	f.transient, f.outage = !misaddressed, true
	if f.fatal = misaddressed || (network != nil && network.Op == "dial"); f.fatal {
		f.message += "; check the network and --base-url"
	}
	return f
}

// responseFailure classifies a response, and returns nil for a good one.
func (e *endpoint) responseFailure(response *http.Response, body []byte) *failure {
	status := response.StatusCode
	// Gemini wraps its error in a list, and OpenRouter can put one in a choice.
	problem := first(gjson.GetManyBytes(body, "error", "0.error", "choices.0.error"), func(r gjson.Result) bool { return r.String() != "" })
	if status == http.StatusOK && !problem.Exists() && gjson.ValidBytes(body) {
		return nil
	}
	evidence := cmp.Or(problem.String(), string(body))
	said := e.quote(cmp.Or(problem.Get("message").String(), evidence))
	f := failed(report.FaultProvider, "the provider answered HTTP %d: %s", status, said)
	switch {
	case status == http.StatusOK && !problem.Exists():
		f.message = fmt.Sprintf("the provider's reply is not JSON: %s; check --base-url", said)
		status = http.StatusBadGateway
	case status == http.StatusOK:
		f.message = "the provider reported an error inside HTTP 200: " + said
		status = cmp.Or(int(problem.Get("code").Int()), http.StatusBadGateway)
	}
	e.diagnose(f, status, evidence)
	if f.transient {
		f.transient = response.Header.Get("X-Should-Retry") != "false"
		f.retryAfter = retryAfter(response.Header)
	} else if !f.fatal && !f.overflow {
		f.transient = response.Header.Get("X-Should-Retry") == "true"
	}
	return f
}

func (e *endpoint) diagnose(f *failure, status int, evidence string) {
	fatal := func(remedy string) { f.fatal, f.message = true, f.message+"; "+remedy }
	switch {
	case status == http.StatusUnauthorized,
		status == http.StatusForbidden && !mentions(evidence, "moderation", "flagged"),
		status == http.StatusBadRequest && mentions(evidence, "api key not valid", "valid api key", "api key expired"):
		f.kind = report.FaultKey
		fatal("the key was rejected, so set " + e.model.KeyEnv + " to a valid key")
	case status == http.StatusPaymentRequired, mentions(evidence, "spend_limit_reached", "insufficient_quota", "credit balance"):
		fatal("add credit, or raise the account's spending limit")
	case status == http.StatusRequestEntityTooLarge, status != http.StatusTooManyRequests && mentions(evidence,
		"prompt is too long", "context_length", "context length", "context size", "exceed_context_size", "context window",
		"exceeds the maximum number of tokens", "exceeded model token limit", "context limit"):
		*f = *overflowed(f.message)
	case status == http.StatusGone:
		fatal("this service has ended for good, whatever its reply suggests, so choose another with --model")
	case status == http.StatusBadRequest && mentions(evidence, "v1/responses", "responses api"):
		f.needsResponses = true
	case status == http.StatusNotFound:
		fatal(fmt.Sprintf("check that %s serves the model %q", e.model.BaseURL, e.model.ID))
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		fatal("a redirect is not followed, so give the final address as --base-url")
	case status == http.StatusBadRequest && mentions(evidence, "enable-auto-tool-choice", "does not support tools"):
		fatal("turn on tool calls in the server, or pass --tool-rounds 0")
	case status == http.StatusBadRequest && mentions(evidence, "retention"):
		fatal("change the organisation's data retention, or choose another --model")
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		f.transient, f.outage = true, true
	}
}

func retryAfter(header http.Header) time.Duration {
	seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64)
	if milliseconds, msErr := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); msErr == nil {
		seconds = milliseconds / 1000
	} else if date, dateErr := http.ParseTime(header.Get("Retry-After")); err != nil && dateErr == nil {
		seconds = time.Until(date).Seconds()
	}
	return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
}
