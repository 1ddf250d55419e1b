package value

import (
	"errors"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keyql/keyql/diag"
)

func number(t *testing.T, text string) Value {
	t.Helper()
	v, err := ParseNumber(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func wantInvalid(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.Is(err, diag.InvalidValue) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want invalid_value with %q", err, words)
	}
}

var nines = strings.Repeat("9", maxDigits)

func TestNumbersHaveOnePlainForm(t *testing.T) {
	for text, want := range map[string]string{
		"7": "7", "00042": "42", "0042.1200": "42.12", "+5": "5", "5.": "5", ".5": "0.5", "-.50": "-0.5",
		"1.5E2": "150", "1e3": "1000", "1e+3": "1000", "1250e-3": "1.25", "0.001e3": "1",
		"0": "0", "-0": "0", "0.000": "0", "0e99999999999": "0",
		nines:               nines,
		nines + "000":       nines + "000",
		nines + "e88":       nines + strings.Repeat("0", 88),
		"1E125":             "1" + strings.Repeat("0", 125),
		"-1e-130":           "-0." + strings.Repeat("0", 129) + "1",
		"00." + nines + "0": "0." + nines,
	} {
		if got := number(t, text); got.Kind() != KindNumber || got.Text() != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if got := Int(-1 << 63); got != number(t, "-9223372036854775808") {
		t.Errorf("got %s", got)
	}
}

func TestNumbersAreNeverRoundedOrGuessed(t *testing.T) {
	for words, texts := range map[string][]string{
		"is not a number": {
			"", " 1", "1 ", "-", ".", "--1", "NaN", "Infinity", "1.2.3", "1e", "1e+", "e5",
			"1e1.5", "1e+-1", "0x10", "1_000", "1,5", "٣",
		},
		"significant digits": {nines + "9", "0." + nines + "1", "1" + strings.Repeat("0", 49) + "1"},
		"out of range":       {"1e126", "-1e126", "9.9e-131", nines + "e89", "1e99999999999", "1e-99999999999"},
	} {
		for _, text := range texts {
			_, err := ParseNumber(text)
			wantInvalid(t, err, words)
		}
	}
}

func TestNumberSizes(t *testing.T) {
	for want, texts := range map[int][]string{
		1:  {"0", "-0"},
		2:  {"1", "12", "100", "0042", "0.15", "0.0000001", "1E125", "1E-100"},
		3:  {"123", "1234", "1010", "1.5", "1.200", "-42", "110", "0.012"},
		4:  {"1.234", "100.5", "123456"},
		5:  {"3.14159"},
		20: {nines},
	} {
		for _, text := range texts {
			if got := number(t, text).Size(); got != want {
				t.Errorf("%s: got %d bytes, want %d", text, got, want)
			}
		}
	}
}

func TestNumbersAgreeWithExactFractions(t *testing.T) {
	exact := func(text string) *big.Rat {
		r, _ := new(big.Rat).SetString(text)
		return r
	}
	// Few digits and small exponents are favoured, so that neighbours and equals are common.
	texts := rapid.StringMatching(`[-+]?([019]{1,3}(\.[019]{0,3})?|[0-9]{1,19}\.[0-9]{0,19})(e-?[0-8]?[0-2])?`)
	for seed := range 3000 {
		a, b := texts.Example(seed), texts.Example(seed+1)
		x, y := number(t, a), number(t, b)
		if exact(x.Text()).Cmp(exact(a)) != 0 {
			t.Fatalf("%s was read as %s", a, x)
		}
		if want := exact(a).Cmp(exact(b)); Compare(x, y) != want || (x == y) != (want == 0) {
			t.Fatalf("%s and %s compare as %d, want %d", x, y, Compare(x, y), want)
		}
	}
}
