package llm

import (
	"cmp"
	"math"

	"superagent/internal/config"
)

// cacheWriteRate is what OpenAI and Anthropic charge to write a token to their caches, as a multiple of input.
const cacheWriteRate = 1.25

// Usage counts tokens.
type Usage struct {
	// Prompt includes both Cached and CacheWrites.
	Prompt int
	// Cached tokens were read from the provider's cache.
	Cached      int
	Completion  int
	CacheWrites int
	// Estimated is set when the provider did not give all of the count.
	Estimated bool
}

// Cost is what the tokens come to at a price, in millionths.
func (u Usage) Cost(p config.Price) int64 {
	cost := float64(u.Prompt-u.Cached-u.CacheWrites)*p.Input +
		float64(u.Cached)*cmp.Or(p.Cached, p.Input) +
		float64(u.CacheWrites)*cmp.Or(p.CacheWrite, p.Input*cacheWriteRate) +
		float64(u.Completion)*p.Output
	return int64(math.Ceil(cost))
}

// sane keeps each part within its whole, since a negative count would refund a budget.
func (u Usage) sane() Usage {
	u.Prompt, u.Completion = max(u.Prompt, 0), max(u.Completion, 0)
	u.Cached = min(max(u.Cached, 0), u.Prompt)
	u.CacheWrites = min(max(u.CacheWrites, 0), u.Prompt-u.Cached)
	return u
}

func (u Usage) plus(v Usage) Usage {
	return Usage{
		u.Prompt + v.Prompt, u.Cached + v.Cached, u.Completion + v.Completion, u.CacheWrites + v.CacheWrites,
		u.Estimated || v.Estimated,
	}
}
