package llm

import "encoding/json"

// itemEcho goes with the text or the call that the model wrote after some
// reasoning. The provider takes reasoning back only in front of that same item.
type itemEcho struct {
	Model     string            `json:"model"`
	Reasoning []json.RawMessage `json:"reasoning_items,omitempty"`
	ID        string            `json:"item_id,omitempty"`
	// Phase tells a remark made on the way from a final answer.
	Phase string `json:"phase,omitempty"`
}

func packItemEcho(item outputItem, reasoning []json.RawMessage, model string) json.RawMessage {
	if reasoning == nil && item.Phase == "" {
		return nil
	}
	e := itemEcho{Model: model, Reasoning: reasoning, Phase: item.Phase}
	if reasoning != nil {
		// An id that comes back without its reasoning is refused.
		e.ID = item.ID
	}
	packed, _ := json.Marshal(e) // Every part was decoded from JSON.
	return packed
}

func unpackItemEcho(packed json.RawMessage, model string, q quirks) itemEcho {
	var e itemEcho
	if q.has(noEcho) || json.Unmarshal(packed, &e) != nil || e.Model != model {
		return itemEcho{}
	}
	return e
}
