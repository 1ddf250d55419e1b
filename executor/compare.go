package executor

import (
	"context"
	"slices"
	"sync"

	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/model"
)

// imports is what IMPORT MODEL has read, without the items. It outlasts the tables, since a rebuild drops one.
type imports struct {
	mu     sync.Mutex
	models []model.Model
}

// remember keeps what a deploying tool knows of the tables that were imported, which their definitions do not hold.
func (s *Session) remember(m model.Model) {
	m.Tables = slices.Clone(m.Tables)
	for i := range m.Tables {
		m.Tables[i].Items = nil
	}
	all := &s.db.imports
	all.mu.Lock()
	defer all.mu.Unlock()
	all.models = append(all.models, m)
}

// Imported returns what IMPORT MODEL has read since the database was opened, without the items. It is for keyql diff.
func (s *Session) Imported() []model.Model {
	all := &s.db.imports
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Clip(all.models)
}

// Evidence returns the items and patterns of some tables. The patterns of another session count too, where this one
// has none of their name and its tables can run them. It is for keyql diff.
func (s *Session) Evidence(ctx context.Context, tables []string, other *Session) (change.Evidence, error) {
	r := run{Session: s, client: discard}
	return r.patterns().Evidence(ctx, tables, &other.db.patterns)
}
