package format

import (
	"github.com/keyql/keyql/internal/schema"
)

type storedOptions struct {
	TTL              string          `json:"ttl,omitempty"`
	Stream           string          `json:"stream,omitempty"`
	StreamLabel      string          `json:"stream_label,omitempty"`
	Tags             [][2]string     `json:"tags,omitempty"`
	Protected        bool            `json:"protected,omitempty"`
	Recovery         bool            `json:"recovery,omitempty"`
	Limits           storedLimits    `json:"limits,omitzero"`
	Class            string          `json:"class,omitempty"`
	Encryption       string          `json:"encryption,omitempty"`
	Policy           string          `json:"policy,omitempty"`
	RecoveryDays     int             `json:"recovery_days,omitempty"`
	Insights         []string        `json:"insights,omitempty"`
	ThrottleInsights []string        `json:"throttle_insights,omitempty"`
	Resource         storedResource  `json:"resource,omitzero"`
	Replicas         []storedReplica `json:"replicas,omitempty"` // takes version 3
}

type storedLimits struct {
	MaxRead     int64 `json:"max_read,omitempty"`
	MaxWrite    int64 `json:"max_write,omitempty"`
	WarmRead    int64 `json:"warm_read,omitempty"`
	WarmWrite   int64 `json:"warm_write,omitempty"`
	ScaledRead  int64 `json:"scaled_read,omitempty"`
	ScaledWrite int64 `json:"scaled_write,omitempty"`
}

func storedOptionsOf(o schema.Options) storedOptions {
	stored := storedOptions{
		TTL: o.TTL, Stream: string(o.Stream), Protected: o.DeletionProtection, Recovery: o.PointInTimeRecovery,
		Limits: storedLimitsOf(o.Limits), Class: o.Class, Encryption: o.Encryption,
		Policy: o.Policy, RecoveryDays: o.RecoveryDays, Resource: storedResourceOf(o.Resource),
	}
	stored.Insights = append(stored.Insights, o.Insights...)
	stored.ThrottleInsights = append(stored.ThrottleInsights, o.ThrottleInsights...)
	for _, tag := range o.Tags {
		stored.Tags = append(stored.Tags, [2]string{tag.Key, tag.Value})
	}
	for _, replica := range o.Replicas {
		stored.Replicas = append(stored.Replicas, storedReplica(replica))
	}
	return stored
}

func (stored storedOptions) options() schema.Options {
	o := schema.Options{
		TTL: stored.TTL, Stream: schema.StreamView(stored.Stream),
		DeletionProtection: stored.Protected, PointInTimeRecovery: stored.Recovery, Limits: stored.Limits.limits(),
		Class: stored.Class, Encryption: stored.Encryption, Policy: stored.Policy, RecoveryDays: stored.RecoveryDays,
		Insights: stored.Insights, ThrottleInsights: stored.ThrottleInsights, Resource: stored.Resource.resource(),
	}
	for _, tag := range stored.Tags {
		o.Tags = append(o.Tags, schema.Tag{Key: tag[0], Value: tag[1]})
	}
	for _, replica := range stored.Replicas {
		o.Replicas = append(o.Replicas, schema.Replica(replica))
	}
	return o
}

// scaled reports whether the limits take version 3.
func (stored storedLimits) scaled() bool { return stored.ScaledRead != 0 || stored.ScaledWrite != 0 }

func storedLimitsOf(l schema.Limits) storedLimits {
	return storedLimits{l.Maximum.Read, l.Maximum.Write, l.Warm.Read, l.Warm.Write, l.Scaled.Read, l.Scaled.Write}
}

func (stored storedLimits) limits() schema.Limits {
	return schema.Limits{
		Maximum: schema.Throughput{Read: stored.MaxRead, Write: stored.MaxWrite},
		Warm:    schema.Throughput{Read: stored.WarmRead, Write: stored.WarmWrite},
		Scaled:  schema.Throughput{Read: stored.ScaledRead, Write: stored.ScaledWrite},
	}
}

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
