package config

// Temporal names a cluster, or with no address or profile the ports of the embedded one.
type Temporal struct {
	Address   string `mapstructure:"address"`
	Namespace string `mapstructure:"namespace"`
	// Profile asks for the TEMPORAL_* variables and temporal.toml. The other settings beat them.
	Profile    string      `mapstructure:"profile"`
	APIKey     string      `mapstructure:"api_key"`
	TLS        TemporalTLS `mapstructure:"tls"`
	Encryption Encryption  `mapstructure:"encryption"`
	Port       int         `mapstructure:"port"`
	UIPort     int         `mapstructure:"ui_port"`
	// UIURL is where people's browsers reach the Temporal UI. It is the embedded one's unless set.
	UIURL string `mapstructure:"ui_url"`
	// OwnUI is set while that UI is the embedded one, which takes its sessions from the console.
	OwnUI bool `mapstructure:"-"`
	// HistoryEvents is the history length at which an agent continues as new.
	HistoryEvents int `mapstructure:"history_events"`
}

// TemporalTLS is in use if any of it is set, or there is an API key. Cert, Key and CA are PEM.
type TemporalTLS struct {
	Enabled    bool   `mapstructure:"enabled"`
	Cert       string `mapstructure:"cert"`
	Key        string `mapstructure:"key"`
	CA         string `mapstructure:"ca"`
	ServerName string `mapstructure:"server_name"`
}

// Encryption keeps payloads from Temporal.
type Encryption struct {
	// Keys are each ID:BASE64. The first encrypts, and all decrypt.
	Keys []string `mapstructure:"keys"`
	// CodecToken guards the codec endpoint, which is off without one.
	CodecToken string `mapstructure:"codec_token"`
}

const leastCodecToken = 16

// Embedded reports whether the server runs a Temporal of its own.
func (t *Temporal) Embedded() bool { return t.Address == "" && t.Profile == "" }

func (t *Temporal) check(p *problems) {
	p.atLeast("temporal.history_events", t.HistoryEvents, 20)
	p.url("temporal.ui_url", t.UIURL)
	p.unless(!t.Embedded() || (t.APIKey == "" && t.TLS == TemporalTLS{}), "temporal.address",
		"it is needed with api_key or tls")
	p.unless((t.TLS.Cert == "") == (t.TLS.Key == ""), "temporal.tls.cert", "it and temporal.tls.key go together")
	if token := t.Encryption.CodecToken; token != "" {
		p.unless(len(t.Encryption.Keys) > 0, "temporal.encryption.keys", "they are needed with codec_token")
		p.unless(len(token) >= leastCodecToken, "temporal.encryption.codec_token",
			"it needs at least %d characters", leastCodecToken)
	}
}
