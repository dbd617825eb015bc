package feishu

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// frame is the protobuf message that the long connection carries each way.
type frame struct {
	seqID, logID, service, method uint64
	headers                       [][2]string
	payload                       []byte
	// rest is the fields that an acknowledgement only has to repeat, as they came.
	rest []byte
}

// A frame's methods.
const (
	controlFrame = 0
	dataFrame    = 1
)

// The numbers of a frame's fields. Its four numbers come first, from 1.
const (
	headersField protowire.Number = 5
	payloadField protowire.Number = 8
)

func (f *frame) numbers() []*uint64 { return []*uint64{&f.seqID, &f.logID, &f.service, &f.method} }

func (f frame) header(key string) string {
	if i := slices.IndexFunc(f.headers, func(h [2]string) bool { return h[0] == key }); i >= 0 {
		return f.headers[i][1]
	}
	return ""
}

func (f frame) encode() (b []byte) {
	for i, n := range f.numbers() { // they are required, even when zero
		b = protowire.AppendVarint(protowire.AppendTag(b, protowire.Number(i+1), protowire.VarintType), *n)
	}
	for _, h := range f.headers {
		b = appendField(b, headersField, appendField(appendField(nil, 1, []byte(h[0])), 2, []byte(h[1])))
	}
	return append(appendField(b, payloadField, f.payload), f.rest...)
}

func appendField(b []byte, n protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, n, protowire.BytesType), value)
}

func decodeFrame(b []byte) (f frame, ok bool) {
	ok = eachField(b, func(n protowire.Number, value, whole []byte) {
		switch {
		case n < headersField:
			*f.numbers()[n-1], _ = protowire.ConsumeVarint(value)
		case n == headersField:
			var h [2]string
			eachField(value, func(n protowire.Number, value, _ []byte) {
				if n <= 2 {
					h[n-1] = string(value)
				}
			})
			f.headers = append(f.headers, h)
		case n == payloadField:
			f.payload = value
		default:
			f.rest = append(f.rest, whole...)
		}
	})
	return f, ok
}

// eachField reports whether all of b could be read.
func eachField(b []byte, visit func(n protowire.Number, value, whole []byte)) bool {
	for len(b) > 0 {
		n, kind, size := protowire.ConsumeField(b)
		if size < 0 {
			return false
		}
		_, _, tag := protowire.ConsumeTag(b)
		value := b[tag:size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		visit(n, value, b[:size])
		b = b[size:]
	}
	return true
}

const (
	maxPieces = 64
	// pieceLife is how long pieces wait for the others. Feishu sends again what is not acknowledged.
	pieceLife = 10 * time.Second
)

// pieces holds the start of each payload that is split over frames, by its id.
type pieces map[string]split

type split struct {
	began time.Time
	parts [][]byte
}

// join returns the whole of a frame's payload, once all of that has come.
func (p pieces) join(f frame) (payload []byte, whole bool) {
	sum, _ := strconv.Atoi(f.header("sum"))
	seq, _ := strconv.Atoi(f.header("seq"))
	if sum <= 1 {
		return f.payload, true
	}
	for id, s := range p {
		if time.Since(s.began) > pieceLife {
			delete(p, id)
		}
	}
	if sum > maxPieces || seq < 0 || seq >= sum {
		return nil, false
	}
	id := f.header("message_id")
	if len(p[id].parts) != sum {
		p[id] = split{time.Now(), make([][]byte, sum)}
	}
	parts := p[id].parts
	parts[seq] = f.payload
	if slices.ContainsFunc(parts, func(part []byte) bool { return part == nil }) {
		return nil, false
	}
	delete(p, id)
	return bytes.Join(parts, nil), true
}
