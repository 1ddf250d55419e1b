package change_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/design/change"
	"github.com/keyql/keyql/internal/model"
)

// table is what a case varies, to be written in each tool's language. A key is a name and a type, as in "pk S".
type table struct {
	name, id        string
	partition, sort string
	indexes         []index
	capacity        int    // or 0 for on demand
	yaml, hcl       string // more properties
	resource        string // more of CloudFormation's resource
	kind            string // its type
}

type index struct {
	name, key, projection string
	local                 bool
	yaml, hcl             string
}

func (t table) filled() table {
	t.name, t.id, t.kind = cmp.Or(t.name, "orders"), cmp.Or(t.id, "orders"), cmp.Or(t.kind, "AWS::DynamoDB::Table")
	t.partition, t.sort = cmp.Or(t.partition, "pk S"), cmp.Or(t.sort, "sk S")
	return t
}

func (t table) attributes(format string) (text string) {
	keys := map[string]bool{t.partition: true, t.sort: true}
	for _, ix := range t.indexes {
		keys[ix.key] = true
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		name, kind, _ := strings.Cut(key, " ")
		text += fmt.Sprintf(format, name, kind)
	}
	return text
}

func nameOf(key string) string { return strings.Fields(key)[0] }

// generated is the name of a table that leaves its name to CloudFormation.
const generated = "-"

func (t table) template() string {
	t = t.filled()
	keys := func(partition, sort string) string {
		text := "KeySchema: [{AttributeName: " + nameOf(partition) + ", KeyType: HASH}"
		if sort != "" {
			text += ", {AttributeName: " + nameOf(sort) + ", KeyType: RANGE}"
		}
		return text + "], "
	}
	text := keys(t.partition, t.sort) + "AttributeDefinitions: [" +
		t.attributes("{AttributeName: %s, AttributeType: %s},") + "], "
	if t.name != generated {
		text += "TableName: " + t.name + ", "
	}
	if t.capacity == 0 {
		text += "BillingMode: PAY_PER_REQUEST, "
	} else {
		text += fmt.Sprintf("ProvisionedThroughput: {ReadCapacityUnits: %d, WriteCapacityUnits: %[1]d}, ", t.capacity)
	}
	lists := map[string]string{}
	for _, ix := range t.indexes {
		list, key := "Global", keys(ix.key, "")
		if ix.local {
			list, key = "Local", keys(t.partition, ix.key)
		}
		lists[list] += fmt.Sprintf("{IndexName: %s, %sProjection: {ProjectionType: %s}, %s},",
			ix.name, key, cmp.Or(ix.projection, "ALL"), ix.yaml)
	}
	for list, entries := range lists {
		text += list + "SecondaryIndexes: [" + entries + "], "
	}
	return fmt.Sprintf("Resources:\n  %s: {Type: '%s', Properties: {%s%s}, %s}\n", t.id, t.kind, text, t.yaml,
		t.resource)
}

func (t table) terraform() string {
	t = t.filled()
	text := fmt.Sprintf("name = %q\nhash_key = %q\nrange_key = %q\n", t.name, nameOf(t.partition), nameOf(t.sort))
	text += t.attributes("attribute {\nname = %q\ntype = %q\n}\n")
	if t.capacity == 0 {
		text += "billing_mode = \"PAY_PER_REQUEST\"\n"
	} else {
		text += fmt.Sprintf("read_capacity = %d\nwrite_capacity = %[1]d\n", t.capacity)
	}
	for _, ix := range t.indexes {
		block, key := "global", "hash_key"
		if ix.local {
			block, key = "local", "range_key"
		}
		text += fmt.Sprintf("%s_secondary_index {\nname = %q\n%s = %q\nprojection_type = %q\n%s\n}\n",
			block, ix.name, key, nameOf(ix.key), cmp.Or(ix.projection, "ALL"), ix.hcl)
	}
	return fmt.Sprintf("resource \"aws_dynamodb_table\" %q {\n%s%s\n}\n", t.id, text, t.hcl)
}

func block(name string, lines ...string) string {
	return name + " {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func read(t testing.TB, name, text string) *model.Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	m, err := model.Read(t.Context(), path, model.Options{Comparing: true})
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return m
}

// expect takes the worst risk, or "none" for no change, and then perhaps a colon and words that a reason must have.
func expect(t *testing.T, via change.Tool, file, old, next, want string) {
	t.Helper()
	expectOf(t, via, read(t, file, old), read(t, file, next), want)
}

func expectOf(t *testing.T, via change.Tool, old, next *model.Model, want string) {
	t.Helper()
	changes := change.Compare(old, next, via).Changes()
	got, worst, why := "none", change.Safe, ""
	for _, c := range changes {
		worst = max(worst, c.Risk)
		got, why = worst.String(), why+c.Summary+": "+strings.Join(c.Why, " ")+"\n"
		if len(c.Why) == 0 || c.Why[0] == "" || (c.Risk == change.Safe) != (c.Instead == "") {
			t.Errorf("via %s, %q is %s because %q, and instead %q", via, c.Summary, c.Risk, c.Why, c.Instead)
		}
	}
	if risk, words, _ := strings.Cut(want, ":"); got != risk || !strings.Contains(why, words) {
		t.Errorf("via %s: got %s, want %s\n%s", via, got, want, why)
	}
}

func with(indexes ...index) table { return table{indexes: indexes} }

func withUnits(ix index, units int) index {
	ix.yaml = fmt.Sprintf("ProvisionedThroughput: {ReadCapacityUnits: %d, WriteCapacityUnits: %[1]d}", units)
	ix.hcl = fmt.Sprintf("read_capacity = %d\nwrite_capacity = %[1]d", units)
	return ix
}

func ttl(name string, enabled bool) table {
	if name == "" {
		return table{yaml: "TimeToLiveSpecification: {Enabled: false}", hcl: block("ttl", "enabled = false")}
	}
	return table{
		yaml: fmt.Sprintf("TimeToLiveSpecification: {AttributeName: %s, Enabled: %t}", name, enabled),
		hcl:  block("ttl", fmt.Sprintf("attribute_name = %q\nenabled = %t", name, enabled)),
	}
}

func stream(view string) table {
	return table{
		yaml: "StreamSpecification: {StreamViewType: " + view + "}",
		hcl:  fmt.Sprintf("stream_enabled = true\nstream_view_type = %q\n", view),
	}
}

func warm(reads int) table {
	return table{
		yaml: fmt.Sprintf("WarmThroughput: {ReadUnitsPerSecond: %d}", reads),
		hcl:  block("warm_throughput", fmt.Sprint("read_units_per_second = ", reads)),
	}
}

func warmIndex(reads int) table {
	return with(index{name: "by_a", key: "a S", yaml: warm(reads).yaml, hcl: warm(reads).hcl})
}

// replicated is a global table. Each replica is a Region, perhaps followed by a KMS key's name.
func replicated(view string, replicas ...string) table {
	t := stream(view)
	t.kind = "AWS::DynamoDB::GlobalTable"
	t.yaml += ", SSESpecification: {SSEEnabled: true, SSEType: KMS}, Replicas: [{Region: us-east-1}"
	for _, replica := range replicas {
		region, key, _ := strings.Cut(replica, " ")
		key = "arn:aws:kms:" + region + ":111122223333:key/" + cmp.Or(key, "first")
		t.yaml += fmt.Sprintf(", {Region: %s, SSESpecification: {KMSMasterKeyId: '%s'}}", region, key)
		t.hcl += block("replica", fmt.Sprintf("region_name = %q\nkms_key_arn = %q", region, key))
	}
	t.yaml += "]"
	return t
}

var (
	byA, byB  = index{name: "by_a", key: "a S"}, index{name: "by_b", key: "b S"}
	local     = index{name: "by_a", key: "a S", local: true}
	protected = table{yaml: "DeletionProtectionEnabled: true", hcl: "deletion_protection_enabled = true"}
)

func TestEachToolOnEachChange(t *testing.T) {
	const both, taken = "NEW_AND_OLD_IMAGES", "rejected:its name is taken"
	replica := func(yaml, hcl string) table {
		t := replicated(both, "eu-west-1")
		t.yaml = strings.Replace(t.yaml, "Region: eu-west-1", "Region: eu-west-1"+yaml, 1)
		t.hcl = strings.Replace(t.hcl, "region_name", hcl+"\nregion_name", 1)
		return t
	}
	guarded := replica(", DeletionProtectionEnabled: true", "deletion_protection_enabled = true")
	strong := replica("", `consistency_mode = "STRONG"`)
	strong.yaml += ", MultiRegionConsistency: STRONG"
	for _, c := range []struct {
		name                           string
		old, next                      table
		api, cloudFormation, terraform string
	}{
		{"nothing", with(byA), with(byA), "none", "none", "none"},
		{"order of indexes", with(byA, byB), with(byB, byA), "none", "none", "none"},
		{"name", table{}, table{name: "sales"}, "destroys:is deleted", "destroys:renamed", "destroys:renamed"},
		{"partition key", table{}, table{partition: "id S"}, "rejected", taken, "destroys"},
		{"sort key", table{}, table{sort: "at S"}, "rejected", taken, "destroys"},
		{"key's type", table{}, table{sort: "sk N"}, "rejected", taken, "disrupts:without a word"},
		{
			"index key's type", with(byA), with(index{name: "by_a",
				key: "a N"}), "disrupts", taken, "rejected:not certain",
		},
		{"add local", table{}, with(local), "rejected", "rejected:not certain", "destroys"},
		{"drop local", with(local), table{}, "rejected", taken, "destroys"},
		{
			"alter local", with(local), with(index{name: "by_a", key: "b S",
				local: true}), "rejected", taken, "destroys:6.46",
		},
		{
			"local key's type", with(local), with(index{name: "by_a", key: "a N", local: true}),
			"rejected", taken, "disrupts:without a word",
		},
		{"local to global", with(local), with(byA), "rejected", taken, "destroys"},
		{"add global", table{}, with(byA), "safe", "safe:does not wait", "safe:waits"},
		{"drop global", with(byA, byB), with(byA), "disrupts", "disrupts", "disrupts"},
		{"drop last global", with(byA), table{}, "disrupts", "disrupts", "disrupts:plan nothing"},
		{"global's key", with(byA), with(index{name: "by_a", key: "b S"}), "disrupts", "rejected", "disrupts"},
		{
			"global's projection", with(byA), with(index{name: "by_a", key: "a S", projection: "KEYS_ONLY"}),
			"disrupts", "rejected", "disrupts:plans an update in place",
		},
		{"two globals", table{}, with(byA, byB), "safe", "rejected:only one", "safe"},
		{
			"a global and another's capacity",
			table{capacity: 5, indexes: []index{withUnits(byA, 5)}},
			table{capacity: 5, indexes: []index{withUnits(byA, 9), withUnits(byB, 5)}},
			"safe", "safe:(READ 9, WRITE 9)", "safe",
		},
		{"rename global", with(byA), with(index{name: "by_c", key: "a S"}), "disrupts", "rejected", "disrupts"},
		{"to provisioned", table{}, table{capacity: 5}, "safe", "safe", "safe"},
		{"to on demand", table{capacity: 5}, table{}, "safe:four times", "safe", "safe"},
		{"more capacity", table{capacity: 5}, table{capacity: 9}, "safe", "safe", "safe:autoscaling"},
		{"less capacity", table{capacity: 5}, table{capacity: 2}, "safe:four times", "safe", "safe:autoscaling"},
		{
			"maximum", table{},
			table{yaml: "OnDemandThroughput: {MaxReadRequestUnits: 9}",
				hcl: block("on_demand_throughput", "max_read_request_units = 9")},
			"safe", "safe", "safe",
		},
		{"warmer", warm(15000), warm(20000), "safe", "safe", "safe"},
		{"cooler", warm(20000), warm(15000), "rejected", "rejected", "destroys"},
		{"cooler index", warmIndex(20000), warmIndex(15000), "rejected", "rejected", "disrupts"},
		{"TTL on", table{}, ttl("x", true), "safe", "safe", "safe"},
		{"TTL off", ttl("x", true), ttl("x", false), "safe", "safe", "safe"},
		{"TTL off without its name", ttl("x", true), ttl("", false), "safe", "rejected", "rejected"},
		{"TTL left out", ttl("x", true), table{}, "safe", "safe", "safe:leaves TTL on"},
		{"TTL attribute", ttl("x", true), ttl("z", true), "rejected", "rejected", "rejected"},
		{"stream on", table{}, stream(both), "safe", "safe", "safe"},
		{"stream off", stream(both), table{}, "disrupts", "disrupts", "disrupts"},
		{"stream view", stream(both), stream("KEYS_ONLY"), "disrupts:new ARN", "disrupts:not certain", "disrupts"},
		{
			"class", table{},
			table{yaml: "TableClass: STANDARD_INFREQUENT_ACCESS", hcl: `table_class = "STANDARD_INFREQUENT_ACCESS"`},
			"safe:30 days", "safe", "safe",
		},
		{"protection", table{}, protected, "safe", "safe", "safe"},
		{
			"encryption", table{},
			table{yaml: "SSESpecification: {SSEEnabled: true}", hcl: block("server_side_encryption", "enabled = true")},
			"safe", "disrupts", "safe",
		},
		{
			"recovery", table{},
			table{
				yaml: "PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}",
				hcl:  block("point_in_time_recovery", "enabled = true"),
			},
			"safe", "safe", "safe",
		},
		{"tags", table{}, table{yaml: "Tags: [{Key: a, Value: b}]", hcl: `tags = { a = "b" }`}, "safe", "safe", "safe"},
		{"add replica", replicated(both), replicated(both, "eu-west-1"), "safe", "safe", "safe"},
		{"two replicas", replicated(both), replicated(both, "eu-west-1", "eu-west-2"), "safe", "rejected", "safe"},
		{"remove replica", replicated(both, "eu-west-1"), replicated(both), "disrupts", "disrupts", "disrupts"},
		{
			"replica's key", replicated(both, "eu-west-1"), replicated(both,
				"eu-west-1 second"), "safe", "safe", "disrupts",
		},
		{
			"replicated stream", replicated(both, "eu-west-1"), replicated("NEW_IMAGE", "eu-west-1"),
			"disrupts", "rejected:one replica", "disrupts",
		},
		{
			"replica's consistency", replicated(both,
				"eu-west-1"), strong, "rejected", "rejected", "disrupts:makes it again",
		},
		{"replica's settings", replicated(both, "eu-west-1"), guarded, "safe:settings", "safe", "safe:settings"},
		{"address", table{}, table{id: "sales"}, "none", taken, "destroys:new address"},
		{
			"source", table{},
			table{yaml: "ImportSourceSpecification: {InputFormat: CSV}", hcl: `restore_source_name = "backup"`},
			"rejected", taken, "destroys",
		},
		{
			"unmodelled", table{}, table{yaml: "KinesisStreamSpecification: {StreamArn: x}", hcl: "novelty = 1"},
			"disrupts:does not model", "disrupts", "disrupts",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, change.API, "t.yaml", c.old.template(), c.next.template(), c.api)
			expect(t, change.CloudFormation, "t.yaml", c.old.template(), c.next.template(), c.cloudFormation)
			expect(t, change.Terraform, "t.tf", c.old.terraform(), c.next.terraform(), c.terraform)
		})
	}
}

func TestCloudFormationsGuards(t *testing.T) {
	const none = "Resources: {Queue: {Type: 'AWS::SQS::Queue'}}"
	unnamed := func(t table) string { t.name = generated; return t.template() }
	retain, retainReplaced := "DeletionPolicy: Retain", "UpdateReplacePolicy: Retain"
	amplify := func(t table, flags string) string {
		t.kind, t.yaml = "Custom::AmplifyDynamoDBTable", flags
		return t.template()
	}
	const may, sandbox = "allowDestructiveGraphqlSchemaUpdates: true", ", replaceTableUponGsiUpdate: true"
	global := replicated("NEW_IMAGE")
	globalWithLocal, unencrypted := global, global
	globalWithLocal.indexes = []index{local}
	unencrypted.yaml = strings.Replace(global.yaml, "SSEEnabled: true, SSEType: KMS", "SSEEnabled: false", 1)
	scaled := func(most string) string {
		return table{capacity: 5}.template() +
			"  Reads: {Type: 'AWS::ApplicationAutoScaling::ScalableTarget', Properties: " +
			"{ServiceNamespace: dynamodb, ResourceId: table/orders, " +
			"ScalableDimension: 'dynamodb:table:ReadCapacityUnits', MaxCapacity: " + most + "}}"
	}
	for name, c := range map[string][3]string{
		"added":                 {none, table{}.template(), "safe"},
		"removed":               {table{}.template(), none, "destroys"},
		"removed, retained":     {table{resource: retain}.template(), none, "safe:no longer manages"},
		"removed, wrong policy": {table{resource: retainReplaced}.template(), none, "destroys"},
		"removed, protected":    {protected.template(), none, "rejected"},
		"policy dropped":        {table{resource: retain}.template(), table{}.template(), "safe:no guard"},
		"replaced":              {unnamed(table{}), unnamed(table{sort: "at S"}), "destroys:Every item is lost"},
		"replaced for a local":  {unnamed(table{}), unnamed(with(local)), "destroys"},
		"replaced, wrong policy": {
			unnamed(table{resource: retain}), unnamed(table{sort: "at S", resource: retain}), "destroys:is lost",
		},
		"replaced, retained": {
			unnamed(table{}), unnamed(table{sort: "at S", resource: retainReplaced}), "destroys:no longer used",
		},
		"replaced and renamed": {table{}.template(), table{name: "sales", sort: "at S"}.template(), "destroys"},
		"named":                {unnamed(table{}), table{}.template(), "destroys"},
		"unnamed":              {table{}.template(), unnamed(table{}), "destroys:leave the name"},
		"new id":               {unnamed(table{}), unnamed(table{id: "sales"}), "destroys:new logical id"},
		"new id, retained": {
			unnamed(table{resource: retain}), unnamed(table{id: "sales"}), "destroys:no longer used",
		},
		"to a global table":        {table{}.template(), global.template(), "destroys:not certain"},
		"global table, local":      {unnamed(global), unnamed(globalWithLocal), "destroys:is made, so a new"},
		"global table, encryption": {unencrypted.template(), global.template(), "safe:encryption"},
		"autoscaling":              {scaled("400"), scaled("40"), "safe:(READ 40, WRITE none)"},
		"Amplify, name":            {amplify(table{}, may), amplify(table{name: "sales"}, may), "disrupts:old name"},
		"Amplify, key's type":      {amplify(table{}, may), amplify(table{sort: "sk N"}, may), "disrupts:not certain"},
		"Amplify, local":           {amplify(table{}, may), amplify(with(local), may), "disrupts:not certain"},
		"Amplify, index key's type": {
			amplify(with(byA), may), amplify(with(index{name: "by_a", key: "a N"}), may), "disrupts",
		},
		"Amplify, two indexes": {amplify(table{}, may), amplify(with(byA, byB), may), "safe"},
		"Amplify, index's key": {
			amplify(with(byA), may), amplify(with(index{name: "by_a", key: "b S"}), may), "disrupts",
		},
		"Amplify, key":              {amplify(table{}, may), amplify(table{sort: "at S"}, may), "destroys"},
		"Amplify, key not allowed":  {amplify(table{}, ""), amplify(table{sort: "at S"}, ""), "rejected"},
		"Amplify, index in sandbox": {amplify(table{}, may+sandbox), amplify(with(byA), may+sandbox), "destroys"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, change.CloudFormation, "t.yaml", c[0], c[1], c[2]) })
	}
}

func TestTerraformsGuards(t *testing.T) {
	living := func(t table, rule string) string { t.hcl += block("lifecycle", rule); return t.terraform() }
	plain, rekeyed, readdressed := table{}.terraform(), table{sort: "at S"}, table{id: "sales"}.terraform()
	removed := func(destroy string) string {
		return block("removed", "from = aws_dynamodb_table.orders", block("lifecycle", "destroy = "+destroy))
	}
	moved := block("moved", "from = aws_dynamodb_table.orders", "to = aws_dynamodb_table.sales")
	byC := index{name: "by_c", key: "a S"}
	inBlocks := func(t table) string {
		return regexp.MustCompile(`hash_key = ("[ab]")`).
			ReplaceAllString(t.terraform(), block("key_schema", "attribute_name = $1", `key_type = "HASH"`))
	}
	five, two := table{capacity: 5}.terraform(), table{capacity: 2}
	for name, c := range map[string][3]string{
		"removed":                {plain, "", "destroys"},
		"removed with its guard": {living(table{}, "prevent_destroy = true"), "", "destroys"},
		"removed, protected":     {protected.terraform(), "", "rejected"},
		"released":               {plain, removed("false"), "safe"},
		"released and destroyed": {plain, removed("true"), "destroys"},
		"released, name used":    {plain, removed("false") + readdressed, "rejected:name is taken"},
		"moved":                  {plain, moved + readdressed, "none"},
		"moved and rekeyed":      {plain, moved + table{id: "sales", sort: "at S"}.terraform(), "destroys:key"},
		"another provider": {
			protected.terraform(), table{hcl: protected.hcl +
				"\nprovider = aws.west"}.terraform(), "destroys:not certain",
		},
		"the same provider":        {plain, table{hcl: "provider = aws"}.terraform(), "none"},
		"another Region":           {plain, table{hcl: `region = "eu-west-1"`}.terraform(), "destroys:another Region"},
		"counted":                  {plain, table{hcl: "count = 1"}.terraform(), "none"},
		"prevent_destroy":          {plain, living(rekeyed, "prevent_destroy = true"), "rejected:prevent_destroy"},
		"prevent_destroy lifted":   {living(table{}, "prevent_destroy = true"), rekeyed.terraform(), "destroys"},
		"prevent_destroy, new one": {plain, living(table{id: "sales"}, "prevent_destroy = true"), "destroys"},
		"created first":            {plain, living(rekeyed, "create_before_destroy = true"), "rejected:name is taken"},
		"created first, renamed":   {plain, living(table{name: "sales"}, "create_before_destroy = true"), "destroys"},
		"protection lifted too":    {protected.terraform(), rekeyed.terraform(), "rejected:deletion protection"},
		"capacity ignored":         {five, living(two, "ignore_changes = [read_capacity, write_capacity]"), "none"},
		"reads ignored":            {five, living(two, "ignore_changes = [read_capacity]"), "safe:(READ 5, WRITE 2)"},
		"sort key ignored":         {plain, living(rekeyed, "ignore_changes = [range_key, attribute]"), "none"},
		"other key ignored":        {plain, living(rekeyed, "ignore_changes = [hash_key]"), "destroys"},
		"indexes ignored": {
			with(byA).terraform(), living(with(byC), "ignore_changes = [global_secondary_index]"), "none",
		},
		"but not their attributes": {
			with(byA).terraform(), living(with(byA, byB),
				"ignore_changes = [global_secondary_index]"), "rejected:plan fails",
		},
		"dropped and ignored": {
			with(byA, byB).terraform(), living(with(byA), "ignore_changes = [global_secondary_index]"), "none",
		},
		"with key_schema": {inBlocks(with(byA, byB)), inBlocks(with(byA)), "disrupts:6.29"},
		"all ignored":     {plain, living(rekeyed, "ignore_changes = all"), "none"},
		"part ignored": {
			ttl("x", true).terraform(), living(ttl("z", true), "ignore_changes = [ttl[0].enabled]"), "rejected",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, change.Terraform, "t.tf", c[0], c[1], c[2]) })
	}
}

func TestTerraformsOtherResources(t *testing.T) {
	const kind = "aws_dynamodb_global_secondary_index"
	resource := func(label, keyType, projection string) string {
		return block(fmt.Sprintf("resource %q %q", kind, label), `table_name = "orders"`, `index_name = "by_a"`,
			block("key_schema", `attribute_name = "a"`, `key_type = "HASH"`, `attribute_type = "`+keyType+`"`),
			block("projection", `projection_type = "`+projection+`"`))
	}
	ignoring := func(t table, what string) string {
		t.hcl = block("lifecycle", "ignore_changes = "+what)
		return t.terraform()
	}
	scaled := func(most string) string {
		return ignoring(table{capacity: 5, indexes: []index{withUnits(byA, 5)}}, "[global_secondary_index]") +
			block(`resource "aws_appautoscaling_target" "reads"`, `resource_id = "table/orders/index/by_a"`,
				`scalable_dimension = "dynamodb:index:ReadCapacityUnits"`, "max_capacity = "+most)
	}
	plain, inline, first := table{}.terraform(), with(byA).terraform(), resource("first", "S", "ALL")
	second := resource("second", "S", "ALL")
	moved := block("moved", "from = "+kind+".first", "to = "+kind+".second")
	released := block("removed", "from = "+kind+".first", block("lifecycle", "destroy = false"))
	for name, c := range map[string][3]string{
		"same":    {plain + first, plain + first, "none"},
		"added":   {plain, plain + first, "safe"},
		"dropped": {plain + first, plain, "disrupts"},
		"projection": {
			plain + first, plain + resource("first", "S", "KEYS_ONLY"), "disrupts:replaces the index",
		},
		"key's type":           {plain + first, plain + resource("first", "N", "ALL"), "disrupts:replaces the index"},
		"address":              {plain + first, plain + second, "rejected:lost for a time"},
		"moved":                {plain + first, plain + second + moved, "none"},
		"released":             {plain + first, plain + released, "none"},
		"to a block":           {plain + first, inline, "disrupts:later deployment"},
		"released, to a block": {plain + first, inline + released, "none"},
		"from a block":         {inline, plain + first, "rejected:exists"},
		"dropped, ignored":     {plain + first, ignoring(table{}, "[global_secondary_index]"), "disrupts"},
		"added, all ignored":   {plain, ignoring(table{}, "all") + first, "safe"},
		"autoscaling, ignored": {scaled("400"), scaled("40"), "safe:(READ 40, WRITE none)"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, change.Terraform, "t.tf", c[0], c[1], c[2]) })
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count, " tables"), func(b *testing.B) {
			var old, next strings.Builder
			for i := range count {
				name := fmt.Sprint("table", i)
				old.WriteString(table{name: name, id: name, indexes: []index{byA}}.terraform())
				next.WriteString(table{name: name, id: name, indexes: []index{byB}}.terraform())
			}
			for b.Loop() {
				diff := change.Compare(read(b, "t.tf", old.String()), read(b, "t.tf", next.String()), change.Terraform)
				if rows := len(diff.Listing().Rows); rows != 2*count {
					b.Fatalf("%d changes", rows)
				}
			}
		})
	}
}
