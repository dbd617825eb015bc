package work

import (
	"encoding/json"

	"superagent/internal/config"
	"superagent/internal/store"
)

const modelMark = "model/chosen"

// ChosenModel returns the model that was picked in the console, if one was.
func ChosenModel(tx *store.Tx) (c config.Choice) {
	_ = json.Unmarshal([]byte(tx.Marks.Get(modelMark)), &c) // there is none until one is picked
	return c
}

// ChooseModel keeps a model for every process to use, and has parked work try it.
func ChooseModel(tx *store.Tx, c config.Choice) {
	text, _ := json.Marshal(c) // strings and numbers always encode
	tx.Marks.Set(modelMark, string(text))
	Resume(tx, "a model was chosen")
}
