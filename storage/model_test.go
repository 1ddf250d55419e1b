package storage_test

import (
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
)

func TestModelIsOneCommit(t *testing.T) {
	const importModel = "IMPORT MODEL FROM '../testdata/models/large_collection.json'"
	f := newFile(t).run(createSongs)
	before := f.state()
	f.disk.Fail("write")
	f.wantCode(f.try(importModel), diag.IO)
	f.wantState(before)

	writes := 0
	f.disk.Before = func(call, _ string) error {
		if call == "write" {
			writes++
			if writes > 1 { // the disk is now full
				return journaltest.ErrInjected
			}
		}
		return nil
	}
	after := f.run(importModel).state()
	f.disk.Fail()
	f.open().wantState(after)

	whole := f.content()
	f.replace(whole[:len(whole)-1]).open().wantState(before)
}

func TestOneCommitCannotMakeATableTwice(t *testing.T) {
	s := seamOnFile(t)
	loads := []backend.Load{
		{Table: &schema.Table{Definition: schema.Definition{Name: "twice", Key: numberKey("x")}}, Rows: rowsOf()},
		{Table: &schema.Table{Definition: schema.Definition{Name: "twice", Key: numberKey("y")}}, Rows: rowsOf()},
	}
	_, err := s.CreateAll(t.Context(), loads, &capacity.Usage{})
	s.wantCode(err, diag.TableExists)
	s.reopen()
}
