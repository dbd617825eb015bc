package config

// Temporal names a cluster, or with no address the ports of the embedded one.
type Temporal struct {
	Address   string `mapstructure:"address"`
	Namespace string `mapstructure:"namespace"`
	Port      int    `mapstructure:"port"`
	UIPort    int    `mapstructure:"ui_port"`
	// UIURL is where people's browsers reach the Temporal UI. It is the embedded one's unless set.
	UIURL string `mapstructure:"ui_url"`
	// HistoryEvents is the history length at which an agent continues as new.
	HistoryEvents int `mapstructure:"history_events"`
}

func (t *Temporal) check(p *problems) {
	p.atLeast("temporal.history_events", t.HistoryEvents, 20)
	p.url("temporal.ui_url", t.UIURL)
}
