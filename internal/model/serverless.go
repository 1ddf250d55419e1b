package model

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/text/lazy"
)

// What the Serverless Framework assumes.
const (
	defaultStage  = "dev"
	defaultRegion = "us-east-1"
)

func isServerless(root *node) bool {
	if root.member("Resources") != nil {
		return false
	}
	return root.member("service") != nil || root.member("provider") != nil ||
		root.member("resources").member("Resources") != nil
}

// serverless reads a serverless.yml, whose resources are a template or a list of parts of one.
func (r *reader) serverless(root *node) {
	r.template = r.newTemplate()
	r.template.variables = &variables{template: r.template, config: root, reader: r}
	var parts []*node
	if found := r.resolved(root.property("resources")); found != nil && found.shape == list {
		for _, entry := range found.children {
			parts = append(parts, r.resolved(entry))
		}
	} else {
		parts = append(parts, found)
	}
	r.stack(root, parts)
	place := r.template.variables.place()
	for i := range r.model.Tables {
		r.model.Tables[i].Place = place
	}
}

// place returns the service's Region and stack, each as far as it can be resolved.
func (v *variables) place() (place Place) {
	own := func(address string) string {
		found, _ := v.own(v.config, address, address) // no table needs it, so to lack it is no error
		return found.textOrEmpty()
	}
	setting := func(name, usual string) string {
		if found, err := v.setting(v.config, name, usual); err == nil {
			return found.textOrEmpty()
		}
		return ""
	}
	place.Region, place.Service = setting("region", defaultRegion), own("provider.stackName")
	if service, stage := own("service"), setting("stage", defaultStage); service != "" && stage != "" {
		place.Service = cmp.Or(place.Service, service+"-"+stage)
	}
	return place
}

// variables resolves the Serverless Framework's ${source:address}.
type variables struct {
	*template
	config *node // nil in a file that a serverless.yml includes, read alone
	reader *reader
}

// absentError is an unknown value that gives way to a default without a warning.
type absentError struct{ error }

func (e absentError) Unwrap() error { return e.error }

func absent(name, reference string) error {
	return absentError{unknown(name, "${%s} has no value", brief(reference))}
}

// lookUp returns the value of one reference, such as opt:stage.
func (v *variables) lookUp(at *node, reference string) (*node, error) {
	if given := v.given.node(at, reference); given != nil {
		return given, nil
	}
	if rest, ok := strings.CutPrefix(reference, "file("); ok {
		name, address, _ := strings.Cut(rest, ")")
		return v.inFile(reference, strings.Trim(name, ` '"`), strings.TrimLeft(address, ": "))
	}
	source, address, _ := strings.Cut(reference, ":")
	address = strings.TrimSpace(address)
	switch {
	case source == "self" && v.config != nil:
		return v.own(at, reference, address)
	case source == "self":
		return nil, unknown(reference, "${%s} is set in the serverless.yml that includes this file", brief(reference))
	case source == "opt" || source == "env" || source == "param":
		return v.option(at, source, address)
	case reference == "sls:stage":
		return v.setting(at, "stage", defaultStage)
	case reference == "aws:region":
		return v.setting(at, "region", defaultRegion)
	}
	return nil, unknown(reference, "${%s} is known only when the service is deployed", brief(reference))
}

func (v *variables) option(at *node, source, name string) (*node, error) {
	if given := v.given.node(at, name); given != nil {
		return given, nil
	}
	missing := absent(name, source+":"+name)
	if source == "param" {
		return v.stageParameter(at, name, missing)
	}
	// A file from elsewhere must not be able to copy a secret into a name or a tag.
	if source == "env" && os.Getenv(name) != "" {
		return nil, unknown(name, "%s is set in the environment, which is not read", brief(name))
	}
	return nil, missing
}

func (v *variables) stageParameter(at *node, name string, missing error) (*node, error) {
	stage, err := v.setting(at, "stage", defaultStage)
	if err != nil {
		return nil, err
	}
	for _, stage := range []string{stage.text, "default"} {
		for _, path := range [][]string{{"stages", stage, "params", name}, {"params", stage, name}} {
			if found, err := v.descend(v.config, path); found != nil || err != nil {
				return found, err
			}
		}
	}
	return nil, missing
}

// setting returns the stage or the region: the option's, else the provider's, else the usual one.
func (v *variables) setting(at *node, name, usual string) (*node, error) {
	if given := v.given.node(at, name); given != nil {
		return given, nil
	}
	if v.config == nil {
		return nil, unknown(name, "the %s is set in the serverless.yml that includes this file", name)
	}
	found, err := v.descend(v.config, []string{"provider", name})
	return cmp.Or(found, at.computed(usual)), err
}

func (v *variables) own(at *node, reference, address string) (*node, error) {
	if address == "service" || address == "service.name" { // a service is a name, or an object with one
		address = "service"
		if v.config.member("service").member("name") != nil {
			address = "service.name"
		}
	}
	found, err := v.descend(v.config, splitAddress(address))
	switch {
	case found != nil || err != nil:
		return found, err
	case address == "provider.stage":
		return v.setting(at, "stage", defaultStage)
	case address == "provider.region":
		return v.setting(at, "region", defaultRegion)
	}
	return nil, absent(reference, reference)
}

func (v *variables) inFile(reference, name, address string) (*node, error) {
	root, err := v.includes.open(name)
	if err != nil {
		missing := unknown(reference, "%s", messageOf(err))
		if errors.Is(err, fs.ErrNotExist) {
			missing = absentError{missing}
		}
		return nil, missing
	}
	found, err := v.descend(root, splitAddress(address))
	if found == nil && err == nil {
		err = absent(reference, reference)
	}
	return found, err
}

func splitAddress(address string) []string {
	return strings.FieldsFunc(address, func(r rune) bool { return r == '.' })
}

// descend follows a path, resolving the variables on the way. It returns nil if nothing is there.
func (v *variables) descend(n *node, path []string) (*node, error) {
	for n != nil {
		var err error
		n, err = v.resolve(n)
		if err != nil || n.shape == null {
			return nil, err
		}
		if len(path) == 0 {
			break
		}
		if i, err := strconv.Atoi(path[0]); err == nil && n.shape == list && 0 <= i && i < len(n.children) {
			n = n.children[i]
		} else {
			n = n.member(path[0])
		}
		path = path[1:]
	}
	return n, nil
}

// variableStart tells a Serverless variable from the ${Name} and ${AWS::Region} of Fn::Sub.
var variableStart = lazy.Regexp(`\$\{\s*[a-z][A-Za-z0-9.-]*(\(|:[^:])`)

// resolve replaces the variables in a scalar. One that stands alone may give a list or an object.
func (v *variables) resolve(n *node) (*node, error) {
	if v == nil || n.shape != scalar || !variableStart().MatchString(n.text) {
		return n, nil
	}
	if len(n.text) > maxTextBytes {
		return nil, errTooLong
	}
	var result strings.Builder
	for rest := n.text; result.Len() <= maxTextBytes; {
		start := variableStart().FindStringIndex(rest)
		if start == nil {
			return n.computed(result.String() + rest), nil
		}
		choices, after, closed := cutChoices(rest[start[0]+len("${"):])
		if !closed {
			return nil, fmt.Errorf("%s has no closing brace", brief(rest[start[0]:]))
		}
		found, err := v.firstOf(n, choices)
		switch alone := rest == n.text && start[0] == 0 && after == ""; {
		case err != nil:
			return nil, err
		case found.shape != scalar && alone:
			return found, nil
		case found.shape != scalar:
			return nil, fmt.Errorf("${%s} is %s, where text is needed", brief(choices[0]), found.shape)
		}
		result.WriteString(rest[:start[0]] + found.text)
		rest = after
	}
	return nil, errTooLong
}

// cutChoices splits a variable at its own commas, up to its closing brace.
func cutChoices(text string) (choices []string, after string, closed bool) {
	var quote rune
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"':
			quote = r
		case depth == 0 && (r == ',' || r == '}'):
			choices = append(choices, strings.TrimSpace(text[start:i]))
			start = i + 1
			if r == '}' {
				return choices, text[start:], true
			}
		case r == '{' || r == '(':
			depth++
		case r == '}' || r == ')':
			depth--
		}
	}
	return nil, "", false
}

// firstOf returns the first of a variable's choices that has a value. If none has, the error is the first one's.
func (v *variables) firstOf(at *node, choices []string) (*node, error) {
	defer v.leave()
	if err := v.enter(); err != nil {
		return nil, fmt.Errorf("${%s} refers to itself, or %w", brief(choices[0]), err)
	}
	var first, doubt error
	for _, choice := range choices {
		found, err := v.choice(at, choice)
		if err == nil {
			if doubt != nil && v.reader.comparing {
				return nil, doubt
			}
			if doubt != nil {
				v.reader.warn(at, "%v, so its default is used%s", doubt, advice(doubt))
			}
			return found, nil
		}
		if !isUnknown(err) {
			return nil, err
		}
		if first == nil {
			first = err
		}
		if _, certain := errors.AsType[absentError](err); !certain && doubt == nil {
			doubt = err
		}
	}
	return nil, first
}

func (v *variables) choice(at *node, text string) (*node, error) {
	if last := len(text) - 1; last > 0 && (text[0] == '\'' || text[0] == '"') && text[last] == text[0] {
		return v.resolve(at.computed(text[1:last]))
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil || text == "true" || text == "false" {
		return at.computed(text), nil
	}
	if text == "null" {
		return &node{shape: null}, nil
	}
	inner, err := v.resolve(at.computed(text))
	if err != nil || strings.HasPrefix(text, "${") {
		return inner, err
	}
	return v.lookUp(at, inner.text)
}
