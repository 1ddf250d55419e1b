package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// maxViolations bounds an error's message.
const maxViolations = 20

// Violate notes that a member breaks a constraint of the API's model, such as "Member must not be null".
func (o Object) Violate(name, constraint string) {
	if len(o.found.violations) < maxViolations {
		o.ViolateAs(o.violation(name, constraint))
	}
}

// ViolateShowing is Violate for a member that the service shows in a way of its own.
func (o Object) ViolateShowing(name, shown, constraint string) {
	o.ViolateAs(o.clause(name, "'"+shown+"'", constraint))
}

// ViolateAs notes a violation that the service words in a way of its own.
func (o Object) ViolateAs(clause string) {
	if len(o.found.violations) < maxViolations {
		o.found.violations = append(o.found.violations, clause)
	}
}

func (o Object) violation(name, constraint string) string {
	shown := "null"
	if o.Has(name) {
		shown = "'" + show(o.members.Get(name)) + "'"
	}
	return o.clause(name, shown, constraint)
}

func (o Object) clause(name, shown, constraint string) string {
	return fmt.Sprintf("Value %s at '%s%s' failed to satisfy constraint: %s",
		shown, o.place.path(), lowerFirst(name), constraint)
}

// show writes a JSON value as the service's messages do, which is Java's way. It leaves out most of a long one.
func show(v value.Value) string {
	const longest = 2048
	var parts []string
	length := 0
	add := func(part string) bool {
		parts = append(parts, part)
		length += len(part) + 1
		return length < longest
	}
	switch v.Kind() {
	case value.KindList:
		for element := range v.Elements() {
			if !add(show(element)) {
				break
			}
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case value.KindMap:
		for name, member := range v.Item().All() {
			if !add(fmt.Sprintf("%.*s=%s", longest, name, show(member))) {
				break
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case value.KindString:
		return fmt.Sprintf("%.*s", longest, v.Text())
	}
	return strings.ToLower(v.String())
}

// Require notes each member that is absent.
func (o Object) Require(names ...string) {
	for _, name := range names {
		if !o.Has(name) {
			o.Violate(name, "Member must not be null")
		}
	}
}

// Enum returns a string that must be one of some, which are in the order of the service's message.
func (o Object) Enum(name string, allowed ...string) string {
	v := o.member(name, value.KindString)
	if !v.Missing() && !slices.Contains(allowed, v.Text()) {
		o.Violate(name, "Member must satisfy enum value set: ["+strings.Join(allowed, ", ")+"]")
		return ""
	}
	return v.Text()
}

// IntIn returns a number that must be within bounds.
func (o Object) IntIn(name string, least, most int) int {
	n := o.Int(name)
	if constraint := outside("value", n, least, most); constraint != "" && o.Has(name) {
		o.Violate(name, constraint)
	}
	return n
}

// Limit returns the size of a page, which is the most if it is not given.
func (o Object) Limit(name string, most int) int { return cmp.Or(o.IntIn(name, 1, most), most) }

// Length notes a string or a list whose length is out of bounds.
func (o Object) Length(name string, least, most int) {
	length := utf8.RuneCountInString(o.members.Get(name).Text())
	if o.members.Get(name).Kind() == value.KindList {
		length = o.Len(name)
	}
	if constraint := outside("length", length, least, most); constraint != "" && o.Has(name) {
		o.Violate(name, constraint)
	}
}

func outside(measure string, n, least, most int) string {
	switch {
	case n < least:
		return fmt.Sprintf("Member must have %s greater than or equal to %d", measure, least)
	case n > most:
		return fmt.Sprintf("Member must have %s less than or equal to %d", measure, most)
	}
	return ""
}

const (
	shortestName = 3
	longestName  = 255
)

// nameConstraints returns what the name of a table or an index breaks.
func nameConstraints(name string, least int) (broken []string) {
	if strings.ContainsFunc(name, func(r rune) bool { return !schema.PortableRune(r) }) {
		broken = append(broken, "Member must satisfy regular expression pattern: [a-zA-Z0-9_.-]+")
	}
	if constraint := outside("length", len(name), least, longestName); constraint != "" {
		broken = append(broken, constraint)
	}
	return broken
}

// Name returns the name of an index, or of a table to create.
func (o Object) Name(member string) string {
	name := o.Text(member)
	if o.Has(member) {
		for _, constraint := range nameConstraints(name, shortestName) {
			o.Violate(member, constraint)
		}
	}
	return name
}

// TableName returns the table that TableName gives by name or by ARN.
// At the top of a request, a bad one is reported alone.
func (o Object) TableName() string {
	const member = "TableName"
	name := tableOf(o.Text(member))
	broken := nameConstraints(name, 1)
	switch {
	case !o.Has(member):
		broken = []string{"Member must not be null"}
	case len(broken) == 0:
		broken = nameConstraints(name, shortestName)
	}
	for i, constraint := range broken {
		broken[i] = o.violation(member, constraint)
		o.ViolateAs(broken[i])
	}
	if len(broken) > 0 && o.place == nil {
		o.found.tableName = violated(broken...)
	}
	return name
}

// CheckTableName refuses a name that no table can have, where it is not a member of its own.
func CheckTableName(name string) error {
	broken := nameConstraints(name, shortestName)
	for i, constraint := range broken {
		broken[i] = fmt.Sprintf("Value '%s' at 'tableName' failed to satisfy constraint: %s", name, constraint)
	}
	if len(broken) == 0 {
		return nil
	}
	return violated(broken...)
}

// TableKey returns the table that a key of RequestItems gives by name or by ARN.
func (o Object) TableKey(key string) string {
	name := tableOf(key)
	if len(nameConstraints(name, shortestName)) > 0 {
		o.Violate("RequestItems", "Map keys must satisfy constraint: "+
			"[Member must have length less than or equal to 255, "+
			"Member must have length greater than or equal to 3, Member must satisfy regular expression pattern: "+
			"[a-zA-Z0-9_.-]+]")
	}
	return name
}

// tableOf returns the name of a table that may be given as an ARN.
func tableOf(given string) string {
	if table, suffix, ok := SplitARN(given); ok && suffix == "" {
		return table
	}
	return given
}
