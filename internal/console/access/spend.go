package access

import (
	"slices"
	"strings"
	"time"

	"superagent/internal/config"
	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/work"
)

const spendDays = 30

func amountOf(s store.Spend) api.Amount {
	return api.Amount{Steps: s.Steps, Tokens: s.Tokens, Money: float64(s.Cost) / 1e6, Estimated: s.Estimated}
}

// Spend shows what the team's models have cost. Only maintainers see other people's accounts.
func (v *Viewer) Spend() api.Spend {
	spend := api.Spend{Days: make([]api.Day, spendDays), Accounts: []api.Account{}}
	for i := range spend.Days {
		spend.Days[i].Day = v.tx.Now.Add(time.Duration(i+1-spendDays) * 24 * time.Hour).Day()
	}
	months := map[string]api.Amount{}
	for _, s := range v.tx.Spend.Since(spend.Days[0].Day) {
		months[s.Account] = months[s.Account].Plus(amountOf(s))
		switch i := slices.IndexFunc(spend.Days, func(day api.Day) bool { return day.Day == s.Day }); {
		case i < 0: // from a process whose clock is ahead
		case s.Account == work.EverythingAccount:
			spend.Days[i].All = amountOf(s)
		case s.Account == work.RoleAccount+"task":
			spend.Days[i].Tasks = amountOf(s)
		}
	}
	for name, month := range months {
		if budget, shown := v.budgetOf(name); shown {
			spend.Accounts = append(spend.Accounts, v.accountOf(name, budget, month))
		}
	}
	slices.SortFunc(spend.Accounts, func(a, b api.Account) int { return strings.Compare(a.Name, b.Name) })
	return spend
}

func (v *Viewer) budgetOf(account string) (budget config.Budget, shown bool) {
	switch account {
	case work.EverythingAccount:
		return v.cfg.Budgets.Day, true
	case work.UnaskedAccount:
		return v.cfg.Budgets.Unasked, true
	default:
		person, personal := strings.CutPrefix(account, work.PersonAccount)
		return v.cfg.Budgets.Person, personal && (v.maintains() || person == v.reader.Person)
	}
}

func (v *Viewer) accountOf(name string, b config.Budget, month api.Amount) api.Account {
	today := v.tx.Spend.Of(name, v.tx.Now.Day())
	times := today.Raises + 1
	a := api.Account{
		Name: name, Today: amountOf(today), Month: month,
		Limit: api.Amount{Steps: b.Steps * times, Tokens: b.Tokens * times, Money: b.Money * float64(times)},
	}
	a.Used = max(share(a.Today.Steps, a.Limit.Steps), share(a.Today.Tokens, a.Limit.Tokens),
		share(a.Today.Money, a.Limit.Money))
	return a
}

func share[N int64 | float64](used, limit N) float64 {
	if limit == 0 {
		return 0
	}
	return float64(used) / float64(limit)
}

// Raise gives an account its budget over again. Anyone with a say in a task may raise that task's own.
func (v *Viewer) Raise(account string) error {
	task, isTask := v.tx.Tasks.FindFor(v.reader, account)
	err := only(v.maintains() || (isTask && work.HasSay(v.tx, task, v.reader.Person)),
		"maintainers can raise this budget")
	if err != nil {
		return err
	}
	return work.Raise(v.tx, account)
}
