package config

// Budgets cap what is spent on models. A day is a day in UTC.
type Budgets struct {
	// Task covers one task with its subagents, and Speculative one that is still silent.
	Task        Budget `mapstructure:"task"`
	Speculative Budget `mapstructure:"speculative"`
	// Person covers a day of one requester's tasks, Unasked a day of candidates and speculative tasks,
	// and Day a day of everything.
	Person  Budget `mapstructure:"person"`
	Unasked Budget `mapstructure:"unasked"`
	Day     Budget `mapstructure:"day"`
}

// Budget is reached when any of its parts is. A part that is zero has no limit.
type Budget struct {
	Steps  int64   `mapstructure:"steps"`
	Tokens int64   `mapstructure:"tokens"`
	Money  float64 `mapstructure:"money"`
}

// Price is what a million tokens cost, in the currency of the budgets.
type Price struct {
	Input float64 `mapstructure:"input"`
	// Cached is Input when zero.
	Cached float64 `mapstructure:"cached"`
	// CacheWrite is a quarter more than Input when zero.
	CacheWrite float64 `mapstructure:"cache_write"`
	Output     float64 `mapstructure:"output"`
}

func defaultBudgets() Budgets {
	return Budgets{
		Task:        Budget{Steps: 200, Tokens: 15_000_000, Money: 10},
		Speculative: Budget{Steps: 40, Tokens: 2_000_000, Money: 1},
		Person:      Budget{Steps: 5000, Tokens: 150_000_000, Money: 50},
		Unasked:     Budget{Steps: 8000, Tokens: 200_000_000, Money: 25},
		Day:         Budget{Steps: 25_000, Tokens: 600_000_000, Money: 200},
	}
}

func (b Budgets) check(p *problems) {
	for _, one := range []Budget{b.Task, b.Speculative, b.Person, b.Unasked, b.Day} {
		p.unless(one.Steps >= 0 && one.Tokens >= 0 && one.Money >= 0, "budgets",
			"a limit cannot be negative; 0 means none")
	}
}
