package model

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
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
	return root.member("service") != nil || root.member("provider") != nil || root.member("resources").member("Resources") != nil
}

// serverless reads a serverless.yml, whose resources are a template or a list of parts of one.
func (r *reader) serverless(root *node) {
	r.template = r.newTemplate()
	r.template.variables = &variables{template: r.template, config: root, warn: r.warn}
	var parts []*node
	if found := r.resolved(root.property("resources")); found != nil && found.shape == list {
		for _, entry := range found.children {
			parts = append(parts, r.resolved(entry))
		}
	} else {
		parts = append(parts, found)
	}
	r.stack(root, parts)
}

// variables resolves the Serverless Framework's ${source:address}.
type variables struct {
	*template
	config *node // nil in a file that a serverless.yml includes, read alone
	warn   func(at *node, format string, args ...any)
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
