package format

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/value"
)

// These types are a definition as the file holds it. They stand apart from package
// schema so that a change there cannot change the format by accident.

type storedTable struct {
	storedKeyed
	Attributes []storedAttribute `json:"attributes"`
	Indexes    []storedIndex     `json:"indexes,omitempty"`
	// Version 1 has none of these.
	Options storedOptions `json:"options,omitzero"`
	NotNull []string      `json:"not_null,omitempty"`
	Created int64         `json:"created,omitempty"` // in milliseconds
}

type storedIndex struct {
	storedKeyed
	Local   bool     `json:"local,omitempty"`
	All     bool     `json:"all,omitempty"`
	Include []string `json:"include,omitempty"`
	// Version 1 has none of these.
	Limits       storedLimits `json:"limits,omitzero"`
	KeysTogether bool         `json:"keys_together,omitempty"`
}

// storedKeyed is what tables and indexes have in common.
type storedKeyed struct {
	Name       string            `json:"name"`
	Key        []storedAttribute `json:"key"`
	Partitions int               `json:"partitions"`
	Read       int64             `json:"read,omitempty"`
	Write      int64             `json:"write,omitempty"`
}

type storedAttribute struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// version returns the oldest version, among those that are still written, that can hold the definition.
func (stored *storedTable) version() journal.Version {
	scaled := stored.Options.Limits.scaled() ||
		slices.ContainsFunc(stored.Indexes, func(ix storedIndex) bool { return ix.Limits.scaled() })
	if scaled || len(stored.Options.Replicas) > 0 || stored.Options.Resource.storedDeployment != (storedDeployment{}) {
		return journal.LatestVersion
	}
	return journal.BaseVersion
}

func decodeTable(data []byte) (*schema.Table, error) {
	var stored storedTable
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	return stored.build()
}

func storedTableOf(def *schema.Table) storedTable {
	stored := storedTable{
		storedKeyed: storedKeyedOf(def.Name, def.Key, def.Throughput),
		Attributes:  storedAttributesOf(def.Attributes),
	}
	for _, ix := range def.Indexes {
		stored.Indexes = append(stored.Indexes, storedIndex{
			storedKeyed: storedKeyedOf(ix.Name, ix.Key, ix.Throughput),
			Local:       ix.Local, All: ix.Projection.All, Include: ix.Projection.Include,
			Limits: storedLimitsOf(ix.Limits), KeysTogether: ix.KeysTogether,
		})
	}
	stored.Options = storedOptionsOf(def.Options)
	stored.Options.StreamLabel = def.StreamLabel
	stored.NotNull = def.NotNull
	stored.Created = def.Created.UnixMilli()
	return stored
}

func storedKeyedOf(name string, key schema.Key, throughput schema.Throughput) storedKeyed {
	return storedKeyed{name, storedAttributesOf(key.Attributes), key.Partitions, throughput.Read, throughput.Write}
}

func storedAttributesOf(attributes []schema.Attribute) []storedAttribute {
	stored := make([]storedAttribute, len(attributes))
	for i, a := range attributes {
		stored[i] = storedAttribute{a.Name, a.Kind.Code()}
	}
	return stored
}

func (stored *storedTable) build() (*schema.Table, error) {
	def := schema.Definition{
		Name:       stored.Name,
		Attributes: attributesOf(stored.Attributes),
		Options:    stored.Options.options(),
		NotNull:    stored.NotNull,
	}
	state := schema.State{Created: time.Now(), StreamLabel: stored.Options.StreamLabel}
	if stored.Created != 0 {
		state.Created = time.UnixMilli(stored.Created)
	}
	var err error
	def.Key, def.Throughput, err = stored.parts()
	if err != nil {
		return nil, err
	}
	for _, ix := range stored.Indexes {
		index := schema.Index{
			Name:         ix.Name,
			Local:        ix.Local,
			Projection:   schema.Projection{All: ix.All, Include: ix.Include},
			Limits:       ix.Limits.limits(),
			KeysTogether: ix.KeysTogether,
		}
		index.Key, index.Throughput, err = ix.parts()
		if err != nil {
			return nil, err
		}
		def.Indexes = append(def.Indexes, index)
	}
	table := schema.Table{Definition: def, State: state}
	return table.Checked()
}

func (stored *storedKeyed) parts() (schema.Key, schema.Throughput, error) {
	if stored.Partitions < 1 || stored.Partitions > len(stored.Key) {
		return schema.Key{}, schema.Throughput{}, diag.New(diag.Corrupt, "a key has no partition attribute")
	}
	key := schema.Key{Attributes: attributesOf(stored.Key), Partitions: stored.Partitions}
	return key, schema.Throughput{Read: stored.Read, Write: stored.Write}, nil
}

func attributesOf(stored []storedAttribute) []schema.Attribute {
	attributes := make([]schema.Attribute, len(stored))
	for i, a := range stored {
		attributes[i].Name = a.Name
		attributes[i].Kind, _ = value.ParseKind(a.Type)
	}
	return attributes
}
