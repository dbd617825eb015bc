package fakemodel

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

var imageURL = regexp.MustCompile(`^data:image/(png|jpeg|gif|webp);base64,`)

// content is a string or an array of parts, on either protocol.
type content struct {
	Text   string
	Images int
	// kinds has the type of each part.
	kinds []string
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.Text)
	}
	var parts []struct {
		Type, Text string
		Image      json.RawMessage `json:"image_url"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, p := range parts {
		c.kinds = append(c.kinds, p.Type)
		var image struct{ URL string }
		var err error
		switch p.Type {
		case "image_url":
			err = json.Unmarshal(p.Image, &image)
		case "input_image":
			err = json.Unmarshal(p.Image, &image.URL)
		default:
			c.Text += p.Text
			continue
		}
		if err != nil || !isImage(image.URL) {
			return errors.New("invalid image: expected a base64 data URL of a PNG, JPEG, GIF or WebP file")
		}
		c.Images++
	}
	return nil
}

func isImage(url string) bool {
	prefix := imageURL.FindString(url)
	data, err := base64.StdEncoding.DecodeString(url[len(prefix):])
	return prefix != "" && err == nil && len(data) > 0
}

// only demands that every part is of one of these types.
func (c *content) only(kinds ...string) error {
	if c == nil {
		return nil
	}
	for _, kind := range c.kinds {
		if !slices.Contains(kinds, kind) {
			return fmt.Errorf("unknown variant `%s`, expected one of %q", kind, kinds)
		}
	}
	return nil
}
