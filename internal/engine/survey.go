package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// maxSurveyedBytes bounds what one look at a remote table costs.
const maxSurveyedBytes = 4 << 20

// maxSurveyedNames bounds a survey of items that use values as names.
const maxSurveyedNames = 10_000

type attributeOf struct{ table, name string }

// HasSeen reports whether a survey has found an item of the table with the attribute.
func (e *Engine) HasSeen(table *schema.Table, attribute string) bool {
	_, seen := e.seenAttributes.Load(attributeOf{table.Name, attribute})
	return seen
}

func (e *Engine) forgetAttributes(table string) {
	for key := range e.seenAttributes.Range {
		if key.(attributeOf).table == table {
			e.seenAttributes.Delete(key)
		}
	}
}

// Survey looks for attributes in a table's items.
// On the embedded store that is free; on DynamoDB each search reads at most 4 MB.
type Survey struct {
	engine *Engine
	table  *schema.Table
	names  map[string]bool
	usage  capacity.Usage

	// A look that has gone to its end has met every name, and is not made again.
	readWithin, readAnywhere bool
}

// NewSurvey starts a survey.
func (e *Engine) NewSurvey(table *schema.Table) *Survey {
	return &Survey{engine: e, table: table, names: map[string]bool{}}
}

// Names returns the attributes that have been met, sorted.
func (s *Survey) Names() []string { return slices.Sorted(maps.Keys(s.names)) }

// ReadUnits returns what the survey has cost. The engine's meter has counted it.
func (s *Survey) ReadUnits() float64 {
	read, _ := s.usage.Total()
	return read
}

// FindWithin reports whether an item in a route's key ranges has the attribute. All calls must give the same route.
func (s *Survey) FindWithin(
	ctx context.Context, attribute string, route *access.Route, ranges []keyrange.Range,
) (bool, error) {
	if route.Method == access.Scan || route.Index != nil && !route.Index.Projection.All {
		return s.FindAnywhere(ctx, attribute)
	}
	reads := make([]backend.Read, len(ranges))
	for i := range ranges {
		reads[i] = backend.Read{Table: s.table, Index: route.Index, Range: &ranges[i], Consistent: route.Consistent}
	}
	return s.find(ctx, attribute, reads, &s.readWithin)
}

// FindAnywhere reports whether any item has the attribute.
func (s *Survey) FindAnywhere(ctx context.Context, attribute string) (bool, error) {
	return s.find(ctx, attribute, []backend.Read{{Table: s.table, Consistent: true}}, &s.readAnywhere)
}

func (s *Survey) find(ctx context.Context, attribute string, reads []backend.Read, done *bool) (bool, error) {
	if !s.names[attribute] && !*done {
		if err := s.readUntil(ctx, attribute, reads); err != nil {
			return false, err
		}
		*done = !s.names[attribute]
	}
	if s.names[attribute] {
		s.engine.seenAttributes.Store(attributeOf{s.table.Name, strings.Clone(attribute)}, true)
	}
	return s.names[attribute], nil
}

func (s *Survey) readUntil(ctx context.Context, attribute string, reads []backend.Read) error {
	var page backend.Page
	var spent capacity.Usage
	defer func() {
		s.engine.Meter.Add(spent)
		s.usage = append(s.usage, spent...)
	}()

	bytes := 0
	for _, read := range reads {
		read.Billing, read.Limit = backend.Free, 10 // most attributes are in the first few items
		for more := true; more; more = read.Advance(&page) {
			if err := s.engine.Read(ctx, &read, &page, &spent); err != nil {
				return err
			}
			for _, item := range page.Items {
				bytes += len(item)
				s.noteNames(item, attribute)
			}
			if s.names[attribute] || s.engine.remote != nil && bytes >= maxSurveyedBytes {
				return nil
			}
			read.Limit = 0
		}
	}
	return nil
}

func (s *Survey) noteNames(item value.Item, wanted string) {
	for name := range item.All() {
		if !s.names[name] && (len(s.names) < maxSurveyedNames || name == wanted) {
			s.names[name] = true
		}
	}
}
