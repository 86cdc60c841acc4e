package provider

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// The values of Model.Provider: the two families of API.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
)

const ollama = "ollama"

// Model is a model and the place where it is served.
type Model struct {
	Alias, Provider, ID, BaseURL, KeyEnv string
	// Service names the row of models.json that gave the defaults.
	Service                     string
	ContextTokens, OutputTokens int
	// Prices is nil when they are unknown.
	Prices *Prices
}

type limits struct {
	Context int `json:"context"`
	Output  int `json:"output"`
}

type service struct {
	limits
	Name     string `json:"name"`
	Provider string `json:"provider"`
	URL      string `json:"url"`
	KeyEnv   string `json:"key_env"`
	// Prefixes start the ids of the service's own models.
	Prefixes []string `json:"prefixes"`
}

type knownModel struct {
	limits
	Alias   string  `json:"alias"`
	Service string  `json:"service"`
	ID      string  `json:"id"`
	Prices  *Prices `json:"prices"`
}

type table struct {
	Services []service    `json:"services"`
	Models   []knownModel `json:"models"`
}

//go:embed models.json
var tableJSON []byte

var known = sync.OnceValue(func() (t table) {
	if err := json.Unmarshal(tableJSON, &t); err != nil {
		panic(err)
	}
	return t
})

// Aliases lists the models that have a short name. The first is the default.
func Aliases() []Model {
	var models []Model
	for _, m := range known().Models {
		if m.Alias != "" {
			models = append(models, m.at(serviceNamed(m.Service)))
		}
	}
	return models
}

func aliasNames() string {
	var names []string
	for _, m := range Aliases() {
		names = append(names, m.Alias)
	}
	return strings.Join(names, ", ")
}

// Resolve turns the user's settings, any of which may be empty, into a Model.
// model is an alias, a model id, or SERVICE:ID.
func Resolve(model, provider, baseURL, keyEnv string) (Model, error) {
	provider = strings.ToLower(strings.TrimSpace(provider))
	if provider != "" && provider != Anthropic && provider != OpenAI {
		return Model{}, fmt.Errorf("unknown provider %q: use anthropic or openai (any compatible endpoint is openai)", provider)
	}
	address, err := parseBaseURL(baseURL)
	if err != nil {
		return Model{}, err
	}
	model = strings.TrimSpace(model)
	row, named := lookUp(model, address == nil)
	home := serviceAt(address)
	switch {
	case named && row.ID == "":
		return Model{}, fmt.Errorf("model %q has no model id after the service's name", model)
	case named:
		home = serviceNamed(row.Service)
	case home.Name == "" && address != nil && model != "":
		home = serviceNamed(cmp.Or(provider, serviceOf(row.ID).Provider, OpenAI))
	case home.Name == "" && model != "" && provider == "" && serviceOf(model).Name == "" && !strings.Contains(model, "-"):
		// None of Anthropic's ids is a single word, so this is a slip or a local model.
		return Model{}, fmt.Errorf("unknown model %q: use an alias (%s), SERVICE:ID as in ollama:qwen3:8b, or an id with --base-url", model, aliasNames())
	case home.Name == "":
		home = serviceNamed(cmp.Or(serviceOf(row.ID).Name, provider, Anthropic))
	}
	if provider != "" && provider != home.Provider {
		if address == nil {
			return Model{}, fmt.Errorf("model %q is served through provider %s, not %s: drop the provider setting, or give --base-url", model, home.Provider, provider)
		}
		home = serviceNamed(provider)
	}
	if row.ID == "" {
		row = first(known().Models, func(m knownModel) bool { return m.Service == home.Name })
	}

	m := row.at(home)
	m.KeyEnv = cmp.Or(keyEnv, m.KeyEnv)
	if address != nil {
		m.BaseURL = apiRoot(address, m.Provider)
	}
	return m, nil
}

// lookUp finds model in the table, and says whether the name also chose the service.
// At an operator's URL a slash is part of the id, as in openai/gpt-oss-20b.
func lookUp(model string, splitAtSlash bool) (row knownModel, named bool) {
	if model == "" {
		return row, false
	}
	if row = first(known().Models, func(m knownModel) bool { return strings.EqualFold(m.Alias, model) }); row.ID != "" {
		return row, true
	}
	if row = modelWithID(model); row.Service != "" {
		return row, splitAtSlash
	}
	for _, s := range known().Services {
		id, found := strings.CutPrefix(model, s.Name+":")
		if !found && splitAtSlash {
			id, found = strings.CutPrefix(model, s.Name+"/")
		}
		if found {
			row = modelWithID(id)
			row.Service = s.Name
			return row, true
		}
	}
	return row, false
}

func (m knownModel) at(s service) Model {
	return Model{
		Alias: m.Alias, Provider: s.Provider, ID: m.ID, BaseURL: s.URL, KeyEnv: s.KeyEnv, Service: s.Name,
		ContextTokens: cmp.Or(m.Context, s.Context), OutputTokens: cmp.Or(m.Output, s.Output), Prices: m.Prices,
	}
}

func modelWithID(id string) knownModel {
	row := first(known().Models, func(m knownModel) bool { return m.ID == id })
	row.ID = id
	return row
}

func serviceNamed(name string) service {
	return first(known().Services, func(s service) bool { return s.Name == name })
}

func serviceOf(id string) service {
	return first(known().Services, func(s service) bool {
		return slices.ContainsFunc(s.Prefixes, func(prefix string) bool { return strings.HasPrefix(id, prefix) })
	})
}

// first returns the first item that matches, or else the zero value.
func first[T any](items []T, match func(T) bool) (item T) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return item
}

// gptVersion is 6.2 for gpt-6.2-sol, and 0 for an id of another form.
func (m Model) gptVersion() (version float64) {
	_, _ = fmt.Sscanf(m.ID, "gpt-%f", &version)
	return version
}

// needsResponses reports whether the model cannot call tools through the chat API.
func (m Model) needsResponses() bool {
	return m.Service == OpenAI && m.gptVersion() >= 5.6 && m.gptVersion() < 35 // Azure spells 3.5 as 35.
}

// takesCompletionTokens reports whether the chat API wants max_completion_tokens.
// An Azure deployment's name says nothing of its model, and all of them take it.
func (m Model) takesCompletionTokens() bool {
	oSeries := strings.HasPrefix(m.ID, "o") && serviceOf(m.ID).Name == OpenAI
	return m.gptVersion() >= 5 || oSeries || m.BaseURL == serviceNamed(OpenAI).URL || strings.Contains(m.BaseURL, ".azure.")
}
