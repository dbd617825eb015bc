package llm

import (
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"superagent/internal/config"
)

const unseenText = "(An image was attached, which this model cannot see.)"

var (
	// imageTypes are the ones that OpenAI and Anthropic take.
	imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

	sightedName = regexp.MustCompile(
		`gpt-(4o|4\.[15]|4-turbo|[5-9])|(^|/)o[134]|claude|gemini|gemma-?[3-9]|grok-[4-9]|llama-?4|` +
			`deepseek-(v4\.[1-9]-)?flash|pixtral|mistral-(small|medium)|llava|vision|\dvl|[-_]vl`)
	blindName = regexp.MustCompile(`o[13]-mini|o1-preview`)

	blindSigns = signs(`image_url is only supported`,
		`unknown variant .?(image_url|input_image)`, `not a multi-?modal model`,
		`(not|n't) support (image input|images|vision|multi-?modal)`,
		`(images|image inputs?|vision) (is |are )?not (supported|enabled)`,
		`(that support|required for) image input`, `content.? must be a string`)
	badImageSigns = signs(`image`)
)

func canSee(m config.Model) bool {
	if m.Vision != nil {
		return *m.Vision
	}
	name := strings.ToLower(m.Name)
	return sightedName.MatchString(name) && !blindName.MatchString(name)
}

// withVisibleImages returns a copy of messages in which a line of text stands for each image that cannot be sent.
func withVisibleImages(messages []Message, q quirks, unreadable *imageSet) []Message {
	out := slices.Clone(messages)
	for i, m := range messages {
		out[i].Images = nil
		for _, image := range m.Images {
			if q.has(noImages) || m.Role != User || len(image.Data) == 0 ||
				!slices.Contains(imageTypes, image.MimeType) || unreadable.has(image) {
				out[i].Text = strings.TrimPrefix(out[i].Text+"\n"+unseenText, "\n")
			} else {
				out[i].Images = append(out[i].Images, image)
			}
		}
	}
	return out
}

func imagesOf(messages []Message) []Image {
	var images []Image
	for _, m := range messages {
		images = append(images, m.Images...)
	}
	return images
}

func (i Image) dataURL() string {
	return "data:" + i.MimeType + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}

// imageSet remembers images by their hashes. It is safe for concurrent use.
type imageSet struct{ sums sync.Map }

func (s *imageSet) add(images []Image) {
	for _, image := range images {
		s.sums.Store(sha256.Sum256(image.Data), true)
	}
}

func (s *imageSet) has(image Image) bool {
	_, ok := s.sums.Load(sha256.Sum256(image.Data))
	return ok
}
