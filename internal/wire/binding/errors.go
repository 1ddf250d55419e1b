package binding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

// Refusal is what is wrong with an expression, as it follows "Invalid ConditionExpression: ".
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refusef formats a Refusal.
func Refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Explain returns the service's words for an error in an expression or a statement.
func Explain(err error) string {
	cause := fault.Of(err)
	if cause == nil {
		return err.Error()
	}
	const wrongType = "Incorrect operand type for operator or function; operator or function: %s, operand type: %s"
	switch cause.Reason {
	case fault.PathTooDeep:
		return fmt.Sprintf("The document path has too many nesting levels; nesting levels: %d", cause.Actual+1)
	case fault.NeedsPath:
		return "Operator or function requires a document path; operator or function: " + cause.Other
	case fault.PrefixType, fault.Unordered, fault.OperandType:
		return fmt.Sprintf(wrongType, cause.Other, cause.Got.Code())
	case fault.NeedsTypeName:
		return fmt.Sprintf(wrongType, cause.Other, "{NS,SS,L,BS,N,M,B,BOOL,NULL,S}")
	case fault.DeltaType:
		return fmt.Sprintf("Incorrect operand type for operator or function; operator: %s, operand type: "+
			"%s, typeSet: ALLOWED_FOR_%[1]s_OPERAND", cause.Other, cause.Got)
	case fault.SelfTest, fault.OwnDefault:
		return fmt.Sprintf("The first operand must be distinct from the remaining operands for this operator or "+
			"function; operator: %s, first operand: %s",
			cause.Other, showPath(cause.Value.(expr.Path)))
	case fault.NestedListAppend:
		return MisplacedError{Function: "list_append"}.Error()
	case fault.PathsOverlap, fault.PathsConflict:
		verb, paths := "overlap", cause.Value.(expr.PathPair)
		if cause.Reason == fault.PathsConflict {
			verb = "conflict"
		}
		return fmt.Sprintf("Two document paths %s with each other; must remove or rewrite one of these paths; "+
			"path one: %s, path two: %s", verb, showPath(paths[0]), showPath(paths[1]))
	case fault.Bounds:
		return explainBounds(slices.Collect(cause.Value.(value.Value).Elements()))
	}
	return cause.Error()
}

func explainBounds(bounds []value.Value) string {
	rule := "upper bound to be greater than or equal to lower bound"
	if bounds[0].Kind() != bounds[1].Kind() {
		rule = "same data type for lower and upper bounds"
	}
	return fmt.Sprintf("The BETWEEN operator requires %s; lower bound operand: AttributeValue: "+
		"{%s:%.200s}, upper bound operand: AttributeValue: {%s:%.200s}",
		rule, bounds[0].Kind().Code(), bounds[0].Text(), bounds[1].Kind().Code(), bounds[1].Text())
}

// MisplacedError is the use of a function that exists, but not in this place.
type MisplacedError struct {
	Function string
	Within   string // the kind of expression that can have no such function at all, if that is the trouble
}

func (e MisplacedError) Error() string {
	if e.Within != "" {
		return "The function is not allowed in " + e.Within + " expression; function: " + e.Function
	}
	return "The function is not allowed to be used this way in an expression; function: " + e.Function
}

func showPath(path expr.Path) string {
	parts := []string{path.Attribute}
	for _, step := range path.Steps {
		if step.InList {
			parts = append(parts, "["+strconv.Itoa(step.Position)+"]")
		} else {
			parts = append(parts, step.Key)
		}
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
