package lineedit

import (
	"bufio"
	"io"
	"strings"
	"sync/atomic"
	"unicode"
)

const (
	escape            = '\x1b'
	bracketedPasteOn  = "\x1b[?2004h"
	bracketedPasteOff = "\x1b[?2004l"
	pasteStart        = "[200~"
	pasteEnd          = "[201~"

	ctrlC, ctrlG, ctrlZ = '\x03', '\x07', '\x1a'

	// editMark is sent to readline in place of an edit that it would get wrong.
	editMark = '\x1f'
	// unbound are the control keys that readline would insert, or take for the end of input.
	unbound = "\x00\x0f\x11\x16\x18\x1c\x1d\x1e\x1f"
)

// An edit changes the line at the cursor. Sent as keys, a pasted tab would run
// the completer, a long paste would be redrawn at every character, and Delete
// on an empty line would end the input.
type edit struct {
	insert []rune
	remove int
}

// A key is what readline is sent for one key press or one pasted line.
type key struct {
	text string
	edit *edit // what text stands for, if it is an editMark
}

func editKey(change edit) key { return key{string(editMark), &change} }

// sequences maps what terminals send after an escape to keys that readline knows.
var sequences = map[string]key{
	"[A": {text: "\x10"}, "OA": {text: "\x10"}, // up
	"[B": {text: "\x0e"}, "OB": {text: "\x0e"}, // down
	"[C": {text: "\x06"}, "OC": {text: "\x06"}, // right
	"[D": {text: "\x02"}, "OD": {text: "\x02"}, // left
	"[H": {text: "\x01"}, "OH": {text: "\x01"}, "[1~": {text: "\x01"}, "[7~": {text: "\x01"}, // Home
	"[F": {text: "\x05"}, "OF": {text: "\x05"}, "[4~": {text: "\x05"}, "[8~": {text: "\x05"}, // End
	"b": {text: "\x1bb"}, "[1;5D": {text: "\x1bb"}, "[1;3D": {text: "\x1bb"}, // a word left
	"f": {text: "\x1bf"}, "[1;5C": {text: "\x1bf"}, "[1;3C": {text: "\x1bf"}, // a word right
	"d": {text: "\x1bd"}, "\x7f": {text: "\x1b\x7f"}, // delete a word
	"[3~": editKey(edit{remove: 1}), // Delete
}

// keyReader translates a terminal's bytes for readline. It gives one key for
// each Read, so that readline never holds input beyond the current line.
type keyReader struct {
	terminal *bufio.Reader
	queue    []key
	edits    chan *edit // one for each editMark sent
	ended    atomic.Bool
	suspend  func() error // what Ctrl-Z does; nil for nothing
}

func newKeyReader(terminal io.Reader) *keyReader {
	return &keyReader{terminal: bufio.NewReader(terminal), edits: make(chan *edit, 1)}
}

// Read needs room for a whole key, which readline's buffer has.
func (k *keyReader) Read(p []byte) (int, error) {
	for len(k.queue) == 0 {
		var err error
		k.queue, err = k.readKeys()
		if err != nil {
			k.ended.Store(true)
			return 0, err
		}
	}
	next := k.queue[0]
	k.queue = k.queue[1:]
	if next.edit != nil {
		k.edits <- next.edit
	}
	return copy(p, next.text), nil
}

func (k *keyReader) drop() {
	k.queue = nil
	_, _ = k.terminal.Discard(k.terminal.Buffered()) // cannot fail on buffered bytes
}

// readKeys reads one key press or paste. Keys that mean nothing give none.
func (k *keyReader) readKeys() ([]key, error) {
	r, _, err := k.terminal.ReadRune()
	switch {
	case err != nil || strings.ContainsRune(unbound, r):
		return nil, err
	case r == ctrlC:
		// In a menu or a search, readline would only close that, and keep the line.
		return []key{{text: string(ctrlG)}, {text: string(ctrlC)}}, nil
	case r == ctrlZ && k.suspend == nil:
		return nil, nil
	case r == ctrlZ:
		return []key{editKey(edit{})}, k.suspend() // the empty edit draws the line again
	case r != escape:
		return []key{{text: string(r)}}, nil
	}
	sequence, err := k.readSequence()
	if sequence == pasteStart {
		return k.readPaste()
	}
	if known, ok := sequences[sequence]; ok {
		return []key{known}, err
	}
	return nil, err
}

// readSequence reads what follows an escape. After a press of the Esc key
// itself it returns "", and leaves the next key unread.
func (k *keyReader) readSequence() (string, error) {
	first, err := k.terminal.ReadByte()
	if err != nil {
		return "", err
	}
	sequence := []byte{first}
	if first != '[' && first != 'O' {
		if _, ok := sequences[string(sequence)]; ok {
			return string(sequence), nil
		}
		return "", k.terminal.UnreadByte()
	}
	for {
		b, err := k.terminal.ReadByte()
		if err != nil {
			return "", err
		}
		sequence = append(sequence, b)
		if isParameter := b >= '0' && b <= '?'; !isParameter {
			return string(sequence), nil
		}
	}
}

// readPaste reads a whole paste at once: between lines the terminal is not in
// raw mode, and would echo and cut what was still to come.
func (k *keyReader) readPaste() ([]key, error) {
	var keys []key
	var line []rune
	for previous := rune(0); ; {
		r, _, err := k.terminal.ReadRune()
		switch {
		case err != nil:
			return nil, err
		case r == escape:
			if sequence, err := k.readSequence(); err != nil || sequence == pasteEnd {
				return append(keys, editKey(edit{insert: line})), err
			}
		case r == '\r' || r == '\n' && previous != '\r':
			keys = append(keys, editKey(edit{insert: line}), key{text: "\r"})
			line = nil
		case r == '\t' || !unicode.IsControl(r):
			line = append(line, r)
		}
		previous = r
	}
}
