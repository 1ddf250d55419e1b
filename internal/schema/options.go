package schema

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Options are a table's settings besides its keys, indexes and throughput. The zero Options is DynamoDB's default.
type Options struct {
	TTL                 string     // the attribute that holds an item's time of expiry, if any
	Stream              StreamView // empty for no stream
	Tags                []Tag      // sorted by key
	DeletionProtection  bool
	PointInTimeRecovery bool
	Limits              Limits // SQL has words only for the maximum
	Class               string // InfrequentAccess, or empty for the standard class
	Encryption          string // the KMS key, if it is not the service's own

	// SQL has no words for the rest. They are kept so that deployment tools read back what they set.
	Replicas     []Replica // in the other Regions
	Policy       string
	RecoveryDays int
	Insights     []string // the indexes with contributor insights, and "" for the table
	// ThrottleInsights is like Insights, for those that watch only throttled keys.
	ThrottleInsights []string
	Resource         Resource
}

// The table classes.
const (
	StandardClass    = "STANDARD"
	InfrequentAccess = "STANDARD_INFREQUENT_ACCESS"
)

// ClassOf returns a table class as Options holds it.
func ClassOf(name string) string {
	if name == StandardClass {
		return ""
	}
	return name
}

// ManagedKey is the KMS key of a table that asks for encryption and names no key.
const ManagedKey = "alias/aws/dynamodb"

// Limits bound a table or a global index. A rate of 0 is none.
type Limits struct {
	Maximum Throughput // on demand
	Warm    Throughput // the most that it has been readied for
	Scaled  Throughput // the most that autoscaling may provision
}

// Reach returns the most that provisioned throughput can become by autoscaling.
func (l Limits) Reach(provisioned Throughput) Throughput {
	if provisioned.OnDemand() {
		return provisioned
	}
	return Throughput{Read: max(l.Scaled.Read, provisioned.Read), Write: max(l.Scaled.Write, provisioned.Write)}
}

// StreamView says which images of an item its stream records have, besides its key.
type StreamView string

// The views.
const (
	KeysOnly        StreamView = "KEYS_ONLY"
	NewImage        StreamView = "NEW_IMAGE"
	OldImage        StreamView = "OLD_IMAGE"
	NewAndOldImages StreamView = "NEW_AND_OLD_IMAGES"
)

// StreamViews lists them.
var StreamViews = []StreamView{NewAndOldImages, NewImage, OldImage, KeysOnly}

// Tag is a label for billing.
type Tag struct{ Key, Value string }

// DynamoDB's limits on tags. Lengths are in characters.
const (
	maxTags     = 50
	maxTagKey   = 128
	maxTagValue = 256
)

// ReservedTagPrefix starts the keys of the tags that AWS itself gives.
const ReservedTagPrefix = "aws:"

// IsZero reports whether nothing is set.
func (o Options) IsZero() bool { return reflect.ValueOf(o.clone()).IsZero() }

func (o Options) clone() Options {
	o.Tags, o.Replicas = cloned(o.Tags), cloned(o.Replicas)
	o.Insights, o.ThrottleInsights = cloned(o.Insights), cloned(o.ThrottleInsights)
	return o
}

// WithoutInsights returns the options with no contributor insights for an index or, if that is empty, for the table.
func (o Options) WithoutInsights(index string) Options {
	named := func(name string) bool { return name == index }
	o.Insights = slices.DeleteFunc(slices.Clone(o.Insights), named)
	o.ThrottleInsights = slices.DeleteFunc(slices.Clone(o.ThrottleInsights), named)
	return o
}

// WithTags returns sorted tags with more among them, in place of those with the same keys.
func WithTags(tags []Tag, more ...Tag) []Tag {
	all := slices.Concat(tags, more)
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b Tag) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(all, func(a, b Tag) bool { return a.Key == b.Key })
}

// CheckTags refuses tags that no resource may have.
func CheckTags(tags []Tag) error {
	if len(tags) > maxTags {
		return fault.Cause{Reason: fault.TagQuota, Limit: maxTags}.Err()
	}
	for _, tag := range tags {
		keyLength, valueLength := utf8.RuneCountInString(tag.Key), utf8.RuneCountInString(tag.Value)
		switch {
		case strings.HasPrefix(strings.ToLower(tag.Key), ReservedTagPrefix):
			return fault.Cause{Reason: fault.TagReserved, Other: tag.Key}.Err()
		case keyLength == 0 || keyLength > maxTagKey || valueLength > maxTagValue:
			return fault.Cause{Reason: fault.TagLength, Other: tag.Key, Limit: maxTagKey, Actual: maxTagValue}.Err()
		}
	}
	return nil
}

func (o *Options) check() error {
	if o.Stream != "" && !slices.Contains(StreamViews, o.Stream) {
		return fault.Cause{Reason: fault.UnknownStreamView, Other: string(o.Stream)}.Err()
	}
	if class := ClassOf(o.Class); class != "" && class != InfrequentAccess {
		return diag.New(diag.InvalidSchema, "there is no table class %.60s", quote.String(class)).
			WithHint("the classes are '%s' and '%s'", StandardClass, InfrequentAccess)
	}
	if len(o.TTL) > MaxKeyNameSize {
		return checkName("the TTL attribute", o.TTL)
	}
	return CheckTags(o.Tags)
}

// WithOptions returns the table with other options.
func (t *Table) WithOptions(options Options) (*Table, error) {
	changed := *t
	changed.Options = options
	return &changed, options.check()
}

// CheckDroppable refuses to drop a table that is protected.
func (d *Definition) CheckDroppable() error {
	if d.Options.DeletionProtection {
		return fault.Cause{Reason: fault.Protected, Owner: d.Owner(nil)}.Err()
	}
	return nil
}

// Option is one that SQL has words for, with its value as a statement spells it.
type Option struct{ Name, Value string }

// List returns the options that SQL has words for and that are set.
func (o Options) List() (set []Option) {
	addIf := func(isSet bool, name, spelt string) {
		if isSet {
			set = append(set, Option{name, spelt})
		}
	}
	pairs := make([]string, len(o.Tags))
	for i, tag := range o.Tags {
		pairs[i] = quote.String(tag.Key) + ": " + quote.String(tag.Value)
	}
	maximum := o.Limits.Maximum
	addIf(o.TTL != "", "ttl", quote.String(o.TTL))
	addIf(o.Stream != "", "stream", quote.String(string(o.Stream)))
	addIf(len(o.Tags) > 0, "tags", "{"+strings.Join(pairs, ", ")+"}")
	addIf(o.DeletionProtection, "deletion_protection", "TRUE")
	addIf(o.PointInTimeRecovery, "point_in_time_recovery", "TRUE")
	addIf(maximum.Read > 0, "max_read_units", strconv.FormatInt(maximum.Read, 10))
	addIf(maximum.Write > 0, "max_write_units", strconv.FormatInt(maximum.Write, 10))
	addIf(ClassOf(o.Class) != "", "table_class", quote.String(o.Class))
	addIf(o.Encryption != "", "encryption_key", quote.String(o.Encryption))
	return set
}

// SQL returns the options of List, as in: ttl = 'expires'.
func (o Options) SQL() []string { return Options{}.ChangesTo(o) }

// ChangesTo returns what ALTER TABLE must set to turn the options into others.
func (o Options) ChangesTo(wanted Options) (changes []string) {
	before, after := o.List(), wanted.List()
	for _, option := range after {
		if !slices.Contains(before, option) {
			changes = append(changes, option.Name+" = "+option.Value)
		}
	}
	for _, option := range before {
		if !slices.ContainsFunc(after, func(other Option) bool { return other.Name == option.Name }) {
			changes = append(changes, option.Name+" = NULL")
		}
	}
	return changes
}

// OldestExpiry is how far in the past DynamoDB still takes a number for a time of expiry.
const OldestExpiry = 5 * 365 * 24 * time.Hour

// ExpiryOf returns the seconds since 1970 in an item's TTL attribute, if it has such a number.
func (o *Options) ExpiryOf(item value.Item) (seconds float64, ok bool) {
	const farthest = 1e15 // more would overflow, and no clock gets there
	v := item.Get(o.TTL)
	if o.TTL == "" || v.Kind() != value.KindNumber {
		return 0, false
	}
	seconds, _ = strconv.ParseFloat(v.Text(), 64)
	return seconds, seconds >= 0 && seconds <= farthest
}

// HasExpired reports whether DynamoDB may delete an item at some time.
func (o *Options) HasExpired(item value.Item, now time.Time) bool {
	seconds, ok := o.ExpiryOf(item)
	age := float64(now.UnixMilli())/1000 - seconds
	return ok && age >= 0 && age <= OldestExpiry.Seconds()
}

// Unwritten names the settings that are set, and that SQL has no words for.
func (d *Definition) Unwritten() []string {
	names := d.Options.Unexported()
	if slices.ContainsFunc(d.Indexes, func(ix Index) bool { return !ix.Limits.Maximum.OnDemand() }) {
		names = append(names, "indexes' on-demand maximums")
	}
	if len(d.Options.Replicas) > 0 {
		names = append(names, "replicas")
	}
	slices.Sort(names)
	return names
}

// Unexported names the settings that are set, and that no format of a definition is written with.
func (o Options) Unexported() (names []string) {
	const usualRecoveryDays = 35
	if len(o.Insights) > 0 {
		names = append(names, "contributor insights")
	}
	if o.PointInTimeRecovery && o.RecoveryDays != 0 && o.RecoveryDays != usualRecoveryDays {
		names = append(names, "recovery period")
	}
	if o.Policy != "" {
		names = append(names, "resource policy")
	}
	return names
}

// Resource is what a file said of a table to the tool that deploys it. A definition
// that is deployed without it can delete the table. It is zero for a table from no such file.
type Resource struct {
	Type string
	// Unkept lists, for a message, what the file has and a definition written from here would lack.
	Unkept string

	// CloudFormation's.
	ID                                  string // the logical id
	DeletionPolicy, UpdateReplacePolicy string
	Unnamed                             bool   // the table took the ID for its name
	GeneratedName                       bool   // it did so because the template leaves the name to CloudFormation
	Region                              string // of a global table's first replica, which the table stands for

	// Terraform's.
	Label                               string
	Provider, IgnoreChanges             string // expressions, such as aws.west and [tags]
	PreventDestroy, CreateBeforeDestroy bool
	KeySchemaBlocks                     bool // an index has them, though hash_key and range_key would do
}

// Replica is a copy of a table in another Region. keyql keeps its settings, and neither makes nor simulates it.
type Replica struct {
	Region              string
	Encryption          string // the KMS key, if it has one of its own
	DeletionProtection  bool
	PointInTimeRecovery bool
	SharesTags          bool // it has the table's tags
	StronglyConsistent  bool
}

// WithoutReplicas returns the table in its own Region alone, and so no longer the resource that was read.
func (t *Table) WithoutReplicas() *Table {
	if len(t.Options.Replicas) == 0 {
		return t
	}
	alone := *t
	alone.Options.Replicas = nil
	alone.Options.Resource.Unkept = cmp.Or(t.Options.Resource.Unkept, "its replicas")
	return &alone
}
