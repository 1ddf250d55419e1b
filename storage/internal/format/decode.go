package format

import (
	"encoding/binary"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Handler is told what a payload's records say, in their order.
type Handler interface {
	// Define also gets the length of the definition's record.
	Define(def *schema.Table, size int64) error
	Drop(table string)
	// Use names the table of the Puts and Deletes that follow in this payload.
	Use(table string)
	Put(item value.Item) error
	Delete(key value.Item) error
	Stream(info backend.Stream)
	StreamRecord(label string, record StreamRecord) error
}

// Decode reads a payload of any version. It trusts nothing in it, and gives the handler only well-formed values.
func Decode(payload []byte, h Handler) error {
	for len(payload) > 0 {
		tag := payload[0]
		length, width := binary.Uvarint(payload[1:])
		if width <= 0 || length > uint64(len(payload)-1-width) {
			return diag.New(diag.Corrupt, "a record runs past the end of its frame")
		}
		rest := payload[1+width:]
		if err := decodeRecord(tag, rest[:length], h); err != nil {
			return err
		}
		payload = rest[length:]
	}
	return nil
}

func decodeRecord(tag byte, data []byte, h Handler) error {
	switch tag {
	case defineTag:
		def, err := decodeTable(data)
		if err != nil {
			return err
		}
		return h.Define(def, int64(len(data)))
	case dropTag:
		h.Drop(string(data))
		return nil
	case tableTag:
		h.Use(string(data))
		return nil
	case putTag, deleteTag:
		item := value.Item(data)
		if err := item.Validate(); err != nil {
			return err
		}
		if tag == deleteTag {
			return h.Delete(item)
		}
		return h.Put(item)
	case streamTag:
		return decodeStream(data, h)
	case streamRecordTag:
		return decodeStreamRecord(value.Item(data), h)
	}
	return diag.New(diag.Corrupt, "a record has the unknown tag %#x", tag)
}
