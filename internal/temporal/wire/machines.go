package wire

// The activities that make a machine for a task and take it away. Each takes the machine's name.
const (
	CreateMachineActivity = "CreateMachine"
	RemoveMachineActivity = "RemoveMachine"
)
