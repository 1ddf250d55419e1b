package model

import "testing"

func TestJSONEscapesWhatATerminalWouldActOn(t *testing.T) {
	const want = `"é<\u001b\u007f\u009b\u2028\u202e"`
	if got, err := encodeJSON("é<\x1b\x7f\u009b\u2028\u202e"); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
