package storage

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/journal"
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
	MaxRead   int64 `json:"max_read,omitempty"`
	MaxWrite  int64 `json:"max_write,omitempty"`
	WarmRead  int64 `json:"warm_read,omitempty"`
	WarmWrite int64 `json:"warm_write,omitempty"`
}

// versionFor returns the oldest version of the file that can hold a definition.
func versionFor(def *schema.Table) journal.Version {
	beyondFirst := func(ix schema.Index) bool { return ix.Limits != schema.Limits{} || def.RepeatsSortKey(&ix) }
	switch {
	case len(def.Options.Replicas) > 0 || storedResourceOf(def.Options.Resource).storedDeployment != storedDeployment{}:
		return journal.LatestVersion
	case !def.Options.IsZero() || len(def.Promises()) > 0 || slices.ContainsFunc(def.Indexes, beyondFirst):
		return journal.SecondVersion
	}
	return journal.FirstVersion
}

func storedOptionsOf(o schema.Options) storedOptions {
	stored := storedOptions{
		TTL: o.TTL, Stream: string(o.Stream), Protected: o.DeletionProtection, Recovery: o.PointInTimeRecovery,
		Limits: storedLimitsOf(o.Limits), Class: o.Class, Encryption: o.Encryption, Policy: o.Policy, RecoveryDays: o.RecoveryDays,
		Resource: storedResourceOf(o.Resource),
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
		Class: stored.Class, Encryption: stored.Encryption, Policy: stored.Policy, RecoveryDays: stored.RecoveryDays, Insights: stored.Insights,
		ThrottleInsights: stored.ThrottleInsights, Resource: stored.Resource.resource(),
	}
	for _, tag := range stored.Tags {
		o.Tags = append(o.Tags, schema.Tag{Key: tag[0], Value: tag[1]})
	}
	for _, replica := range stored.Replicas {
		o.Replicas = append(o.Replicas, schema.Replica(replica))
	}
	return o
}

func storedLimitsOf(l schema.Limits) storedLimits {
	return storedLimits{l.Maximum.Read, l.Maximum.Write, l.Warm.Read, l.Warm.Write}
}

func (stored storedLimits) limits() schema.Limits {
	return schema.Limits{
		Maximum: schema.Throughput{Read: stored.MaxRead, Write: stored.MaxWrite},
		Warm:    schema.Throughput{Read: stored.WarmRead, Write: stored.WarmWrite},
	}
}
