package activities

import (
	"cmp"
	"encoding/base64"
	"slices"

	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/view"
)

// Only the latest images stay in view, since providers limit their number and the size of a request.
const (
	maxImages     = 8
	maxImageBytes = 14 << 20
)

// image is one that came with a trigger, or that a call read. It has no Data once it is out of view.
type image struct {
	llm.Image
	step int
	call string
}

func loadImages(tx *store.Tx, agent store.Agent) (images []image) {
	if store.RoleOf(agent.ID) == store.RouterRole {
		return nil
	}
	for _, p := range tx.Pictures.After(agent.ID, agent.Compacted) {
		images = append(images, image{Image: llm.Image{MimeType: p.MimeType}, step: p.Step, call: p.Call})
	}
	for _, seen := range slices.Backward(tx.Images.After(agent.ID, agent.Compacted, maxImages)) {
		images = append(images, image{
			Image: llm.Image{MimeType: seen.MimeType, Data: decode(seen.Base64)}, step: seen.Step,
		})
	}
	slices.SortStableFunc(images, func(a, b image) int { return cmp.Compare(a.step, b.step) })
	room := maxImageBytes
	for i, img := range slices.Backward(images) {
		recent := len(images)-i <= maxImages && room > 0
		if recent && img.call != "" {
			img.Data = decode(tx.Pictures.Base64(img.call))
		}
		room -= len(img.Data)
		if !recent || room < 0 {
			img.Data = nil
		}
		images[i] = img
	}
	return images
}

// decode reads what the store itself encoded.
func decode(text string) []byte {
	data, _ := base64.StdEncoding.DecodeString(text)
	return data
}

// show adds the images of a step to its user message, which comes after the tool results.
func (t transcript) show(messages []llm.Message, step int) []llm.Message {
	for _, img := range t.images {
		if img.step != step {
			continue
		}
		if img.call != "" {
			caption := view.Line{ID: img.call, Kind: "picture", Text: "What this job read is attached."}
			if img.Data == nil {
				caption.Text = "What this job read is out of view, as only the latest pictures stay. " +
					"Read it again if need be."
			}
			messages = hear(messages, caption.String())
		}
		if last := len(messages) - 1; img.Data != nil && last >= 0 && messages[last].Role == llm.User {
			messages[last].Images = append(messages[last].Images, img.Image)
		}
	}
	return messages
}
