package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/repl"
	"github.com/keyql/keyql/storage"
)

// errShown stands for the error of a script, which the shell has printed with its place.
var errShown = errors.New("a script failed")

// side is OLD or NEW of keyql diff.
type side struct {
	model *model.Model
	// memory has the tables, items and patterns of a script. For any other side it starts empty.
	memory  *executor.DB
	session *executor.Session
	file    *executor.DB // nil unless the side is a database file
}

func isURL(source string) bool { return strings.Contains(source, "://") }

// readSide reads the definitions at a source. Of those on DynamoDB, it looks only at the tables that another side has.
func readSide(ctx context.Context, source string, options model.Options, other *model.Model) (*side, error) {
	memory, err := executor.Open(ctx, executor.Options{ScratchExports: true})
	if err != nil {
		return nil, err
	}
	s := &side{memory: memory, session: memory.Session()}
	switch {
	case isURL(source):
		s.model, err = readLive(ctx, source, other)
	case isDatabase(source):
		if s.file, err = executor.Open(ctx, executor.Options{Path: source, ReadOnly: true, Warn: warn}); err == nil {
			s.model, err = modelOf(ctx, s.file, nil)
		}
	case source == "-" || strings.EqualFold(filepath.Ext(source), ".sql"):
		if err = s.run(ctx, needsScan, source); err == nil {
			s.model, err = modelOf(ctx, memory, s.session.Imported())
		}
	default:
		if s.model, err = model.Read(ctx, source, options); err != nil {
			// Both sides often have a file of one name.
			located := *diag.From(err, diag.IO)
			if located.Code != diag.IO {
				located.Message = "in " + source + ": " + located.Message
			}
			err = &located
		}
	}
	if err != nil {
		s.close()
		return nil, err
	}
	for _, warning := range s.model.Warnings {
		warn("in " + source + ": " + warning)
	}
	return s, nil
}

func (s *side) close() {
	s.memory.Close()
	if s.file != nil {
		s.file.Close()
	}
}

// run runs scripts in memory, without showing their rows.
func (s *side) run(ctx context.Context, ignore func(error) bool, paths ...string) error {
	scripts, closeScripts, err := openScripts(paths)
	if err != nil {
		return err
	}
	defer closeScripts()
	shell := repl.New(s.session, repl.Config{Stdout: io.Discard, Stderr: os.Stderr, Format: "jsonl", Ignore: ignore})
	shell.Run(ctx, scripts...)
	if !shell.Finish() {
		return errShown
	}
	return nil
}

// isDatabase looks only into a regular file, as a pipe can be read but once.
func isDatabase(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 64)
	n, _ := io.ReadFull(file, head) // a short file is judged by what it has
	return storage.IsDatabase(head[:n])
}

// modelOf returns the tables of an embedded store. One that was imported is still the resource that it was.
func modelOf(ctx context.Context, db *executor.DB, imported []model.Model) (*model.Model, error) {
	m := &model.Model{Format: model.SQL, Moves: map[string]string{}}
	resources := map[string]model.Table{}
	for _, source := range imported {
		maps.Copy(m.Moves, source.Moves)
		m.Released = append(m.Released, source.Released...)
		m.Imported = append(m.Imported, source.Imported...)
		m.Templates = append(m.Templates, source.Templates...)
		for _, table := range source.Tables {
			resources[table.Definition.Name] = table
		}
	}
	names, err := db.Engine().Tables(ctx)
	for _, name := range names {
		described, err := db.Engine().Describe(ctx, name)
		if err != nil {
			return nil, err
		}
		table, wasImported := resources[name]
		if !wasImported {
			table.Address = described.Options.Resource.ID
		}
		table.Definition = described.Definition
		m.Tables = append(m.Tables, table)
	}
	return m, err
}

// readLive describes those of a model's tables that DynamoDB has. It reads no item.
func readLive(ctx context.Context, source string, wanted *model.Model) (*model.Model, error) {
	options, err := executor.ParseSource(source)
	if err != nil {
		return nil, err
	}
	options.ReadOnly, options.MFACode = true, askMFACode
	db, err := executor.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer db.Close()

	m := &model.Model{Format: model.Live}
	for _, table := range wanted.Tables {
		name := table.Definition.Name
		described, err := db.Engine().Describe(ctx, name)
		switch absent := errors.Is(err, diag.TableNotFound); {
		case absent && table.Definition.Options.Resource.Unnamed:
			return nil, diag.New(diag.TableNotFound, "the definition does not say what %s is called on DynamoDB",
				quote.Name(name)).WithHint("compare it with the definition that was deployed")
		case absent:
			continue
		case err != nil:
			return nil, err
		}
		definition := described.Clone()
		definition.Indexes = slices.DeleteFunc(definition.Indexes, func(ix schema.Index) bool {
			return described.LastingIndex(ix.Name) == nil
		})
		if definition.Options, err = db.Engine().Options(ctx, name); err != nil {
			return nil, err
		}
		definition.Options.Limits.Warm = described.Warmth[""]
		for i, ix := range definition.Indexes {
			definition.Indexes[i].Limits.Warm = described.Warmth[ix.Name]
		}
		m.Tables = append(m.Tables, model.Table{Definition: definition})
	}
	return m, nil
}
