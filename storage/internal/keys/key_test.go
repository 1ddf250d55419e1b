package keys

import (
	"cmp"
	"math/big"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/value"
)

// FuzzKey shows that encoded keys sort as DynamoDB sorts their values, whatever
// follows them. Two texts are tried as binaries and, if they are such, as numbers.
func FuzzKey(f *testing.F) {
	for _, pair := range [][2]string{
		{"a", "a\x00"}, {"a\x00", "a\x01"}, {"\x00\xff", "\x00"}, {"\xff", "\xff\xff"}, {"a\x00\x01", "a"},
		{"9", "10"}, {"-1", "-1.5"}, {"100", "100.5"}, {"0", "-1e-130"}, {"1e-130", "9.9e125"},
		{"1e3", "1000"}, {"0.01", "0.1"},
	} {
		f.Add(pair[0], pair[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		x, y := value.Binary([]byte(a)), value.Binary([]byte(b))
		checkKeyOrder(t, x, y, strings.Compare(a, b))
		if got := isBetween(x, keyrange.Before, keyrange.AfterPrefix, y); got != strings.HasPrefix(a, b) {
			t.Fatalf("%s is in the range of the prefix %s: %v", x, y, got)
		}
		x, errX := value.ParseNumber(a)
		y, errY := value.ParseNumber(b)
		if cmp.Or(errX, errY) == nil {
			exactX, _ := new(big.Rat).SetString(x.Text())
			exactY, _ := new(big.Rat).SetString(y.Text())
			checkKeyOrder(t, x, y, exactX.Cmp(exactY))
		}
	})
}

func checkKeyOrder(t *testing.T, x, y value.Value, want int) {
	keyX, keyY := string(Append(nil, x)), string(Append(nil, y))
	if got := strings.Compare(keyX, keyY); got != want {
		t.Fatalf("%s against %s: got %d, want %d", x, y, got, want)
	}
	if want != 0 && (strings.HasPrefix(keyX, keyY) || strings.HasPrefix(keyY, keyX)) {
		t.Fatalf("the key of one of %s and %s begins the other's", x, y)
	}
	if got := isBetween(x, keyrange.Before, keyrange.After, y); got != (want == 0) {
		t.Fatalf("%s is in the range of %s: %v", x, y, got)
	}
}

// isBetween reports whether the sort key v lies between two edges of another value.
func isBetween(v value.Value, low, high keyrange.Edge, of value.Value) bool {
	partition := []value.Value{value.Int(-1)} // whose encoding ends in FF
	span := OfRange(
		&keyrange.Range{
			Equal: partition,
			Interval: keyrange.Interval{
				Low:  keyrange.Cut{Edge: low, Value: of},
				High: keyrange.Cut{Edge: high, Value: of},
			},
		},
	)
	key := string(Append(nil, partition[0], v))
	return span.Low <= key && key < span.High
}
