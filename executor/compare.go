package executor

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/model"
)

// remember keeps what a deploying tool knows of the tables that were imported, which their definitions do not hold.
func (s *Session) remember(m model.Model) {
	m.Tables = slices.Clone(m.Tables)
	for i := range m.Tables {
		m.Tables[i].Items = nil
	}
	s.imported = append(s.imported, m)
}

// Imported returns what IMPORT MODEL has read in this session, without the items. It is for keyql diff.
func (s *Session) Imported() []model.Model { return s.imported }

// Evidence returns the items and patterns of some tables. The patterns of another session count too, where this one
// has none of their name and its tables can run them. It is for keyql diff.
func (s *Session) Evidence(ctx context.Context, tables []string, other *Session) (change.Evidence, error) {
	r := run{Session: s, client: discard}
	return r.patterns().Evidence(ctx, tables, &other.db.patterns)
}
