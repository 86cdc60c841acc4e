package provider

import "cmp"

// Prices are US dollars for a million tokens. A cache price that is not known
// counts as the input price.
type Prices struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
	// A request with more than LongAbove input tokens costs LongFactor times as
	// much, or an unknown amount if LongFactor is 0.
	LongAbove  int     `json:"long_above"`
	LongFactor float64 `json:"long_factor"`
}

// tokens is what one request used. input leaves out the cache's share.
type tokens struct{ input, output, cacheRead, cacheWrite int }

func (t tokens) prompt() int { return t.input + t.cacheRead + t.cacheWrite }
func (t tokens) total() int  { return t.prompt() + t.output }

// EstimateTokens guesses the tokens in that many bytes of numbered code, erring high.
func EstimateTokens(bytes int) int { return (bytes + 2) / 3 }

// EstimateCost is the price of that many tokens with no cache, or nil if it is unknown.
func (m Model) EstimateCost(inputTokens, outputTokens int) *float64 {
	if m.Prices == nil {
		return nil
	}
	return new(m.Prices.atBaseRate(tokens{input: inputTokens, output: outputTokens}))
}

func (p *Prices) atBaseRate(t tokens) float64 {
	return (float64(t.input)*p.Input + float64(t.output)*p.Output +
		float64(t.cacheRead)*cmp.Or(p.CacheRead, p.Input) + float64(t.cacheWrite)*cmp.Or(p.CacheWrite, p.Input)) / 1e6
}

// ofRequest is the cost of one request, if it is known.
func (p *Prices) ofRequest(t tokens) (float64, bool) {
	if p.LongAbove > 0 && t.prompt() > p.LongAbove {
		return p.LongFactor * p.atBaseRate(t), p.LongFactor > 0
	}
	return p.atBaseRate(t), true
}
