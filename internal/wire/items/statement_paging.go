package items

import (
	"encoding/base64"
	"encoding/binary"
	"hash/fnv"

	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

// position is where a page of a SELECT starts.
type position struct {
	read  int        // which of its reads
	after value.Item // the key to go on after, or empty
}

// A NextToken is a fingerprint of its request, then a position. So the server keeps nothing for it.
const (
	fingerprintBytes = 8
	tokenHeadBytes   = fingerprintBytes + 2
	maxNextToken     = 32768
)

var errTokenMismatch = api.Validation("NextToken does not match request")

func (s *statement) fingerprint() uint64 {
	asked := value.NewItem(value.Attribute{Name: s.text, Value: value.List(s.parameters...)})
	hash := fnv.New64a()
	hash.Write([]byte(asked))
	return hash.Sum64()
}

// nextToken returns "" for no position.
func (s *statement) nextToken(at *position) string {
	if at == nil {
		return ""
	}
	token := binary.BigEndian.AppendUint64(nil, s.fingerprint())
	token = binary.BigEndian.AppendUint16(token, uint16(at.read))
	return base64.StdEncoding.EncodeToString(append(token, at.after...))
}

func (s *statement) readNextToken(text string) (position, error) {
	if text == "" {
		return position{}, nil
	}
	token, err := base64.StdEncoding.DecodeString(text)
	switch {
	case err != nil || len(token) < tokenHeadBytes || value.Item(token[tokenHeadBytes:]).Validate() != nil:
		return position{}, api.Validation("Invalid NextToken")
	case binary.BigEndian.Uint64(token) != s.fingerprint():
		return position{}, errTokenMismatch
	}
	return position{int(binary.BigEndian.Uint16(token[fingerprintBytes:])), value.Item(token[tokenHeadBytes:])}, nil
}
