package wire

// The search attributes of the Router's and the tasks' workflows. Each is a keyword.
const (
	AudienceLabel = "SuperagentAudience"
	AskerLabel    = "SuperagentAsker"
	MachineLabel  = "SuperagentMachine"
	StateLabel    = "SuperagentState"
)

// LabelNames lists them.
var LabelNames = []string{AudienceLabel, AskerLabel, MachineLabel, StateLabel}

// Labels are their values. An agenda has none unless the namespace has the attributes.
type Labels struct {
	Audience string `json:"audience"`
	Asker    string `json:"asker,omitempty"`
	Machine  string `json:"machine,omitempty"`
	State    string `json:"state"`
}

// StatusQuery asks the Router or a task for the Agenda that it last had.
const StatusQuery = "status"
