package jsontext

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

// ErrTooMany is the cause of a problem with an array or an object that no item could hold.
var ErrTooMany = errors.New("too many for an item of 400 KB")

// Problem is what is wrong with one value. Its path grows as the reader unwinds.
type Problem struct {
	Cause error
	// OutermostOnly names only the first step of the path, for a problem whose path is long by nature.
	OutermostOnly bool

	steps []step // innermost first
}

type step struct {
	name     string
	position int // in an array, or -1 in an object
}

// Problemf returns a problem with the code diag.InvalidValue.
func Problemf(format string, args ...any) *Problem {
	return &Problem{Cause: diag.New(diag.InvalidValue, format, args...)}
}

// InAttribute puts a member's name before the path.
func (p *Problem) InAttribute(name string) *Problem {
	p.steps = append(p.steps, step{name, -1})
	return p
}

// InElement puts a position before the path.
func (p *Problem) InElement(position int) *Problem {
	p.steps = append(p.steps, step{position: position})
	return p
}

// Err returns the problem as an error that names its place. It is nil for no problem.
func (p *Problem) Err() error {
	if p == nil {
		return nil
	}
	placed := *diag.From(p.Cause, diag.InvalidValue)
	if len(p.steps) > 0 {
		placed.Message = fmt.Sprintf("%.200s: %s", p.place(), placed.Message)
	}
	return &placed
}

func (p *Problem) place() string {
	var place strings.Builder
	for _, s := range slices.Backward(p.steps) {
		switch outermost := place.Len() == 0; {
		case s.position >= 0 && outermost:
			place.WriteString("at [" + strconv.Itoa(s.position) + "]")
		case s.position >= 0:
			place.WriteString("[" + strconv.Itoa(s.position) + "]")
		case outermost:
			place.WriteString("attribute " + quote.Name(s.name))
		default:
			place.WriteString("." + quote.Name(s.name))
		}
		if p.OutermostOnly {
			break
		}
	}
	return place.String()
}
