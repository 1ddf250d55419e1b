package storage

import "github.com/keyql/keyql/internal/schema"

type storedResource struct {
	ID                  string `json:"id"`
	Type                string `json:"type"`
	DeletionPolicy      string `json:"deletion_policy,omitempty"`
	UpdateReplacePolicy string `json:"update_replace_policy,omitempty"`
	Unnamed             bool   `json:"unnamed,omitempty"`
	storedDeployment
}

// storedDeployment is the part of a resource that takes version 3.
type storedDeployment struct {
	Label               string `json:"label,omitempty"`
	Unkept              string `json:"unkept,omitempty"`
	GeneratedName       bool   `json:"generated_name,omitempty"`
	Region              string `json:"region,omitempty"`
	Provider            string `json:"provider,omitempty"`
	IgnoreChanges       string `json:"ignore_changes,omitempty"`
	PreventDestroy      bool   `json:"prevent_destroy,omitempty"`
	CreateBeforeDestroy bool   `json:"create_before_destroy,omitempty"`
	KeySchemaBlocks     bool   `json:"key_schema_blocks,omitempty"`
}

type storedReplica struct {
	Region              string `json:"region"`
	Encryption          string `json:"encryption,omitempty"`
	DeletionProtection  bool   `json:"protected,omitempty"`
	PointInTimeRecovery bool   `json:"recovery,omitempty"`
	SharesTags          bool   `json:"shares_tags,omitempty"`
	StronglyConsistent  bool   `json:"strong,omitempty"`
}

func storedResourceOf(r schema.Resource) storedResource {
	return storedResource{r.ID, r.Type, r.DeletionPolicy, r.UpdateReplacePolicy, r.Unnamed, storedDeployment{
		r.Label, r.Unkept, r.GeneratedName, r.Region, r.Provider, r.IgnoreChanges,
		r.PreventDestroy, r.CreateBeforeDestroy, r.KeySchemaBlocks,
	}}
}

func (s storedResource) resource() schema.Resource {
	return schema.Resource{
		ID: s.ID, Type: s.Type, Unkept: s.Unkept,
		DeletionPolicy: s.DeletionPolicy, UpdateReplacePolicy: s.UpdateReplacePolicy,
		Unnamed: s.Unnamed, GeneratedName: s.GeneratedName, Region: s.Region,
		Label: s.Label, Provider: s.Provider, IgnoreChanges: s.IgnoreChanges,
		PreventDestroy: s.PreventDestroy, CreateBeforeDestroy: s.CreateBeforeDestroy,
		KeySchemaBlocks: s.KeySchemaBlocks,
	}
}
