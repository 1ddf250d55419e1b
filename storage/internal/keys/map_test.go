package keys

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/keyql/keyql/value"
)

// buntdb does not document that DeleteAll turns off a transaction's undo list, so an upgrade could bring it back.
func TestBuntdbKeepsNothingOfADeletedKey(t *testing.T) {
	var o Map[value.Item]
	defer o.Close()
	key, item := strings.Repeat("k", 100), strings.Repeat("i", 100)
	keyBytes, itemBytes := weak.Make(unsafe.StringData(key)), weak.Make(unsafe.StringData(item))
	o.Set("kept", "item")
	o.Set(key, value.Item(item))
	o.Delete(key)
	runtime.GC()
	if keyBytes.Value() != nil || itemBytes.Value() != nil {
		t.Error("the key or its item is still held")
	}
}
