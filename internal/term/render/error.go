package render

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

// Error prints an error, with its source line and hint if it has them.
// A failure to print is dropped, there being nowhere left to report it.
func Error(w io.Writer, err error, color bool) {
	coded, ok := errors.AsType[*diag.Error](err)
	if !ok {
		fmt.Fprintln(w, red.paint("keyql:", color), quote.Printable(err.Error()))
		return
	}
	title := red.paint("error["+string(coded.Code)+"]:", color) + " " + quote.Printable(coded.Message) + "\n"
	if p := coded.Position; p.Line > 0 {
		place := fmt.Sprintf("%s:%d:%d:", quote.Printable(p.File), p.Line, p.Column)
		title = bold.paint(place, color) + " " + title + excerpt(p, color)
	}
	fmt.Fprint(w, title, labelled(cyan, "hint:", coded.Hint, color))
}

// Warning prints a warning.
func Warning(w io.Writer, text string, color bool) {
	fmt.Fprint(w, labelled(yellow, "warning:", text, color))
}

// Fit returns err with its source line cut to a screen's width, if that is not 0,
// since the carets under a line that wraps would point at nothing.
func Fit(err *diag.Error, width int) *diag.Error {
	const margin = len("    1 | ") + 1
	fitted := *err
	room := width - margin
	p := &fitted.Position
	if room <= 0 || widthOf(showSource(p.Before+p.Culprit+p.After)) <= room {
		return err
	}
	p.Culprit = head(showSource(p.Culprit), room/2)
	room -= widthOf(p.Culprit)
	p.Before = tail(showSource(p.Before), max(room*2/3, room-widthOf(showSource(p.After))))
	p.After = head(showSource(p.After), room-widthOf(p.Before))
	return &fitted
}

func head(text string, width int) string {
	if widthOf(text) <= width {
		return text
	}
	start, _ := cutAtWidth(text, width-1)
	return start + "…"
}

func tail(text string, width int) string {
	if widthOf(text) <= width {
		return text
	}
	_, end := cutAtWidth(text, widthOf(text)-width+2)
	return "…" + end
}

// showSource turns tabs into spaces, as their width on a terminal is not ours to know.
func showSource(text string) string { return quote.Printable(strings.ReplaceAll(text, "\t", "    ")) }

// excerpt returns the source line, and carets under the culprit.
func excerpt(p diag.Position, color bool) string {
	before, culprit := showSource(p.Before), showSource(p.Culprit)
	number := fmt.Sprintf("%5d", p.Line)
	carets := strings.Repeat("^", max(1, widthOf(culprit)))
	return dim.paint(number+" |", color) + strings.TrimRight(" "+before+culprit+showSource(p.After), " ") + "\n" +
		dim.paint(strings.Repeat(" ", len(number))+" |", color) +
		strings.Repeat(" ", 1+widthOf(before)) + red.paint(carets, color) + "\n"
}

// labelled returns the lines of text, the first after the label and the others under the first.
func labelled(s style, label, text string, color bool) string {
	var b strings.Builder
	lead := s.paint(label, color)
	for _, line := range printableLines(text) {
		b.WriteString(strings.TrimRight(lead+" "+line, " ") + "\n")
		lead = strings.Repeat(" ", len(label))
	}
	return b.String()
}
