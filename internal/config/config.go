// Package config reads and checks the settings of the server and of a machine.
package config

import "time"

// Server holds the settings of "superagent serve".
type Server struct {
	DataDir      string   `mapstructure:"data_dir"`
	HTTP         HTTP     `mapstructure:"http"`
	Gateway      Gateway  `mapstructure:"gateway"`
	Database     Database `mapstructure:"database"`
	Temporal     Temporal `mapstructure:"temporal"`
	Model        Model    `mapstructure:"model"`
	Models       Models   `mapstructure:"models"`
	Slack        Slack    `mapstructure:"slack"`
	GitHub       GitHub   `mapstructure:"github"`
	People       []Person `mapstructure:"people"`
	Policy       Policy   `mapstructure:"policy"`
	LocalMachine Machine  `mapstructure:"local_machine"`
	Log          Log      `mapstructure:"log"`

	// given holds the keys that someone set, as opposed to those left at their defaults.
	given []string
}

// HTTP is where the webhooks and the API listen.
type HTTP struct {
	Addr string `mapstructure:"addr"`
	// Token guards the API. When empty, one is generated and kept in the data folder.
	Token string `mapstructure:"token"`
}

// Gateway is where machines connect.
type Gateway struct {
	Addr string `mapstructure:"addr"`
}

// Database names the store. An empty URL means SQLite in the data folder.
type Database struct {
	URL string `mapstructure:"url"`
}

// Temporal names a cluster, or with no address the ports of the embedded one.
type Temporal struct {
	Address   string `mapstructure:"address"`
	Namespace string `mapstructure:"namespace"`
	Port      int    `mapstructure:"port"`
	UIPort    int    `mapstructure:"ui_port"`
	// HistoryEvents is the history length at which an agent continues as new.
	HistoryEvents int `mapstructure:"history_events"`
}

// Model names a model on an OpenAI-compatible server.
type Model struct {
	BaseURL       string `mapstructure:"base_url"`
	APIKey        string `mapstructure:"api_key"`
	Name          string `mapstructure:"name"`
	ContextTokens int    `mapstructure:"context_tokens"`
	// MaxOutputTokens is left to the provider when zero.
	MaxOutputTokens int `mapstructure:"max_output_tokens"`
	// Reasoning is an effort such as none, low or high; empty leaves it to the provider.
	Reasoning string `mapstructure:"reasoning"`
	// Protocol is chat or responses. Empty means responses at OpenAI, and chat elsewhere.
	Protocol string `mapstructure:"protocol"`
	// Vision says whether it can see images. When unset, it is guessed from the name.
	Vision *bool `mapstructure:"vision"`
	// Queue is the task queue on which this model is called.
	Queue string `mapstructure:"queue"`
	// MaxCalls caps the calls in flight in each process.
	MaxCalls int `mapstructure:"max_calls"`
}

// Models holds each role's model. Load fills what a role leaves out from Server.Model.
type Models struct {
	Router   Model `mapstructure:"router"`
	Task     Model `mapstructure:"task"`
	Watchdog Model `mapstructure:"watchdog"`
}

// Slack holds the app's credentials. An empty AppToken means the Events API.
type Slack struct {
	BotToken      string `mapstructure:"bot_token"`
	SigningSecret string `mapstructure:"signing_secret"`
	AppToken      string `mapstructure:"app_token"`
	APIURL        string `mapstructure:"api_url"`
}

// GitHub holds a token or an App's credentials, and the repositories that the agent serves.
type GitHub struct {
	Token string `mapstructure:"token"`
	AppID int64  `mapstructure:"app_id"`
	// PrivateKey is the App's key, as PEM.
	PrivateKey    string `mapstructure:"private_key"`
	WebhookSecret string `mapstructure:"webhook_secret"`
	// APIURL is used as it is, such as https://ghe.example.com/api/v3.
	APIURL string   `mapstructure:"api_url"`
	Repos  []string `mapstructure:"repos"`
	// Mention is the name that people write after @. Default: the account's own.
	Mention string `mapstructure:"mention"`
	// Poll is how often to ask for events. Default: 30 s, or 5 min with a webhook secret.
	Poll time.Duration `mapstructure:"poll"`
}

// Enabled reports whether there are credentials.
func (g GitHub) Enabled() bool { return g.Token != "" || g.AppID != 0 }

// Person links one person's handles.
type Person struct {
	Name   string `mapstructure:"name"`
	Slack  string `mapstructure:"slack"`
	GitHub string `mapstructure:"github"`
	Mail   string `mapstructure:"mail"`
}

// Policy says what the agent listens to.
type Policy struct {
	Filters []Filter `mapstructure:"filters"`
}

// Filter gives a mode to the events that match all of its other fields.
type Filter struct {
	Source  string `mapstructure:"source"`
	Channel string `mapstructure:"channel"`
	Sender  string `mapstructure:"sender"`
	Bot     *bool  `mapstructure:"bot"`
	// Mode is ignore, explicit or candidate.
	Mode string `mapstructure:"mode"`
}

// Machine is a machine's own policy.
type Machine struct {
	// Roots are the folders it works in, besides its workspace.
	Roots []string `mapstructure:"roots"`
	// Workspace holds the tasks' own folders. Default: beside the data folder.
	Workspace string `mapstructure:"workspace"`
	// Allow lists who may use it besides its owner, or "everyone".
	Allow []string `mapstructure:"allow"`
	// Mode is sandbox, ask or open.
	Mode    string `mapstructure:"mode"`
	MaxJobs int    `mapstructure:"max_jobs"`
	Repos   []Repo `mapstructure:"repos"`
}

// Repo says how to make a new worktree of a repository ready for work.
type Repo struct {
	// Name is owner/name, or the name of a root's folder.
	Name string `mapstructure:"name"`
	// Setup is a shell command.
	Setup string `mapstructure:"setup"`
	// Copy lists patterns of ignored files to bring from the owner's checkout, such as .env.
	Copy []string `mapstructure:"copy"`
}

// Log sets the level (debug, info, warn or error) and the format (text or json).
type Log struct {
	Level  string `mapstructure:"level"`
	Format string `mapstructure:"format"`
}
