package change

import (
	"cmp"

	"github.com/keyql/keyql/internal/model"
)

// effect is what a tool does about a change.
type effect uint8

const (
	inPlace    effect = iota + 1
	interrupts        // something that others may use goes away, for a time or for good
	endsIndex         // the index does, which harms only its readers
	refuses
	replaces // the table, by a new and empty one
	deletes  // the table
	abandons // the table's items, in a way that no guard prevents
)

// cell is what one tool does about one kind of change.
type cell struct {
	effect  effect
	why     string
	instead string // in place of the rule's
	unsure  bool   // no primary source says, so this is the worse of the outcomes that are reported
}

// rule is what each tool does about one kind of change.
type rule struct {
	api, cloudFormation, terraform cell
	globalTable                    cell // CloudFormation's for that type, where it differs
	amplify                        cell // and for Amplify's
	indexResource                  cell // Terraform's for an index that is a resource of its own, where it differs
	instead                        string
}

func does(e effect, why string) cell  { return cell{effect: e, why: why} }
func mayDo(e effect, why string) cell { return cell{effect: e, why: why, unsure: true} }

// or returns the cell with a safe way of its own.
func (c cell) or(instead string) cell {
	c.instead = instead
	return c
}

func everyTool(c cell, r rule) rule {
	r.api, r.cloudFormation, r.terraform = cmp.Or(r.api, c), cmp.Or(r.cloudFormation, c), cmp.Or(r.terraform, c)
	return r
}

const (
	copyInstead = "Add a second table, copy the items into it, and move the application over. " +
		"Remove the first in a later change."
	swapInstead = "Add the index under a new name, wait until it is active, and move its readers over. " +
		"Drop the old one in a later change."
	forcedInstead  = "Untaint the table, or undo what the plan gives as its reason."
	fromSource     = "A table is filled from a source only when it is made, so a new one takes its place."
	replacesIndex  = "Terraform replaces the index, which cannot be read until it is built again."
	ttlIsOff       = "TTL cannot change again for up to an hour."
	isDeleted      = "The table is deleted, with its items."
	replicaInstead = "Move that Region's clients elsewhere, remove the replica, and add it again in a later change."
)

// rules comes from the DynamoDB API reference, CloudFormation's resource reference, and the source of
// Terraform's AWS provider and of Amplify's table manager.
var rules = [kinds]rule{
	addTable: everyTool(does(inPlace, "It starts empty."), rule{}),
	removeTable: everyTool(does(deletes, isDeleted), rule{
		cloudFormation: does(deletes, isDeleted).or("To keep it, deploy DeletionPolicy: Retain first."),
		terraform:      does(deletes, isDeleted).or("To keep it, write a removed block with destroy = false."),
		instead:        "Take a backup first.",
	}),
	importTable: everyTool(
		does(interrupts, "Terraform changes or replaces the existing table to match this, and OLD does not show it."),
		rule{instead: "Compare with the table itself, by giving dynamodb:// as OLD."}),
	abandonTable: everyTool(
		does(abandons, "It is retained, but if the added table takes its place, the items are left behind."),
		rule{instead: copyInstead}),
	changeStack: everyTool(does(replaces, "Another stack makes a new, empty table of its own."),
		rule{instead: "Keep the stack, or retain the table, remove it from the old stack, and import it into the new."}),
	forceReplacement: everyTool(does(replaces, "Terraform destroys the table, and makes a new, empty one."),
		rule{instead: forcedInstead}),
	replaceUnseen: everyTool(does(abandons, "OLD does not have the table, but it exists, and every item is lost."),
		rule{instead: forcedInstead}),
	addTrigger: everyTool(
		does(interrupts, "Terraform replaces the table if that resource changes, and OLD does not show whether it does."),
		rule{instead: "Give the plan as NEW, from terraform show -json."}),
	fireTrigger: everyTool(does(replaces, "Terraform then destroys the table, and makes a new, empty one."),
		rule{instead: "Take it out of replace_triggered_by."}),
	flaw: everyTool(does(refuses, "DynamoDB refuses such a definition."), rule{instead: "Mend the definition."}),
	changeAddress: {
		api: does(inPlace, "The API knows a table by its name alone."),
		cloudFormation: does(replaces,
			"CloudFormation takes a new logical id for a new table, and deletes the old one.").or("Keep the logical id."),
		terraform: does(replaces, "Terraform takes a new address for a new table, and destroys the old one."),
		instead:   "Add a moved block from the old address to the new.",
	},
	rename: everyTool(does(replaces, "A table cannot be renamed, so a new, empty one takes its place."), rule{
		api:     does(refuses, "A table cannot be renamed."),
		instead: copyInstead,
		amplify: mayDo(interrupts, "Amplify keeps the table under its old name, so requests with the new one fail."),
	}),
	changeType: everyTool(does(inPlace, "Only CloudFormation knows a resource's type."), rule{
		cloudFormation: mayDo(deletes, "A change of a resource's type deletes the table."),
		instead:        "Retain the table, remove it from the stack, and import it under the new type.",
	}),
	changeSource: everyTool(does(replaces, fromSource), rule{
		api:       does(refuses, "A table is filled from a source only when it is made."),
		terraform: mayDo(replaces, fromSource),
		instead:   "Leave it as it was when the table was made.",
	}),
	changeRegion: everyTool(does(abandons, "A new, empty table is made there, and the items do not go with it."),
		rule{instead: "To move a table, add a replica or copy it."}),
	changePlace: everyTool(
		mayDo(abandons, "If that means another Region or account, a new, empty table is made there."),
		rule{instead: "See that the plan keeps the table. To move one, add a replica or copy it."}),
	changeKey: everyTool(does(replaces, "A table's key cannot change, so a new, empty table takes its place."), rule{
		api:     does(refuses, "A table's key cannot change."),
		instead: copyInstead,
	}),
	changeKeyType: {
		api:            does(refuses, "The type of a table's key cannot change."),
		cloudFormation: does(replaces, "A key's type cannot change, so a new, empty table takes its place."),
		amplify: mayDo(interrupts,
			"Amplify leaves the table's key as it is, so requests with the new type fail."),
		terraform: does(interrupts,
			"Terraform leaves the key as it is without a word, so requests with the new type fail."),
		instead: copyInstead,
	},
	changeLocalIndex: everyTool(
		does(replaces, "Local indexes are fixed when a table is made, so a new, empty table takes its place."), rule{
			api: does(refuses, "Local indexes are fixed when a table is made."),
			cloudFormation: mayDo(replaces,
				"Local indexes are fixed when a table is made, so the update fails or a new, "+
					"empty table takes its place."),
			globalTable: does(replaces,
				"Local indexes are fixed when a table is made, so a new, empty table takes its place."),
			amplify: mayDo(interrupts,
				"Amplify leaves the local indexes as they are, so requests that need the change fail."),
			instead: "Leave the local indexes as they are and add a global one, unless it must be read consistently. " +
				"Otherwise: " + copyInstead,
		}),

	addIndex: {
		api: does(inPlace, "It is built online, and cannot be read until it is active."),
		cloudFormation: does(inPlace,
			"It is built online, and the stack does not wait for that, so deploy its readers later."),
		amplify: does(inPlace, "It is built online, and Amplify waits for that."),
		terraform: does(inPlace,
			"It is built online, and Terraform waits for that, up to an hour unless told otherwise."),
	},
	dropIndex: everyTool(does(endsIndex, "The index is dropped in place, and every read of it then fails."), rule{
		instead: "Move its readers to another key first, and drop it in a later change.",
	}),
	alterIndex: {
		api: does(endsIndex,
			"An index's key and projection cannot change, so it is dropped, and cannot be read "+
				"until it is built again."),
		cloudFormation: does(refuses, "CloudFormation cannot change an index's key or projection."),
		amplify:        does(endsIndex, "Amplify drops the index, which cannot be read until it is built again."),
		terraform: does(endsIndex,
			"Terraform plans an update in place, but drops the index, which cannot be read until it is built again."),
		indexResource: does(endsIndex, replacesIndex),
		instead:       swapInstead,
	},
	changeIndexKeyType: {
		api: does(endsIndex, "A key's type cannot change, so the index is dropped and built again."),
		cloudFormation: mayDo(replaces,
			"A change to the type of an attribute that is already defined makes a new, empty "+
				"table take this one's place."),
		amplify: mayDo(interrupts, "Amplify leaves the index as it is, so writes with the new type fail."),
		terraform: mayDo(refuses, "Up to version 6.46 of its provider Terraform plans nothing, so writes of the "+
			"new type fail. Later ones plan it, but the index that has the old type stays."),
		indexResource: does(endsIndex, replacesIndex),
		instead:       "Store the new type under another attribute. " + swapInstead,
	},
	changeIndexAddress: {
		terraform: does(refuses, "Terraform drops the index and adds it at once, so it is lost for a time and the "+
			"deployment fails."),
		instead: "Add a moved block from the old address to the new.",
	},
	indexToBlock: {
		terraform: does(endsIndex, "Terraform drops the index with its resource, and only a later deployment adds it."),
		instead:   "Write a removed block with destroy = false.",
	},
	indexToResource: {
		terraform: does(refuses, "The index exists, so Terraform fails to add it."),
		instead:   "Import the index into the new resource.",
	},
	mismatchAttributes: {
		terraform: does(refuses, "The attribute is then in no key, so the plan fails."),
		instead:   "Take the keys out of ignore_changes, or put attribute in.",
	},
	severalIndexes: {
		api:            does(inPlace, "Each call may add or drop one global index, so this takes several."),
		cloudFormation: does(refuses, "One update may add or drop only one global index, and this has more."),
		amplify:        does(inPlace, "Amplify changes the indexes one by one, and drops before it adds."),
		terraform:      does(inPlace, "Terraform changes the indexes one by one, and drops before it adds."),
		instead:        "Deploy one index at a time, new before old, and wait until each is active.",
	},
	sandboxIndex: everyTool(
		does(replaces, "With replaceTableUponGsiUpdate, as in a sandbox, Amplify makes a new, empty table for this."),
		rule{instead: "Turn replaceTableUponGsiUpdate off."}),

	changeBilling: everyTool(
		does(inPlace, "The mode changes in place. A table may switch to on demand four times in 24 hours."),
		rule{}),
	raiseCapacity: everyTool(does(inPlace, "Capacity may rise at any time."), rule{
		terraform: does(inPlace, "Capacity may rise at any time. Without ignore_changes, this undoes autoscaling."),
	}),
	lowerCapacity: everyTool(does(inPlace, "Capacity may fall four times a day, and then once an hour."), rule{
		terraform: does(inPlace,
			"Capacity may fall four times a day, and then once an hour. Without "+
				"ignore_changes, this undoes autoscaling."),
	}),
	changeMaximum: everyTool(does(inPlace, "The maximum changes in place."), rule{}),
	changeScaled:  everyTool(does(inPlace, "Autoscaling takes the new bound at once."), rule{}),
	raiseWarm: everyTool(does(inPlace, "Warm throughput rises in place, for a charge, and cannot be lowered again."),
		rule{}),
	lowerWarm: everyTool(does(refuses, "Warm throughput cannot be lowered."), rule{
		terraform: does(replaces, "Warm throughput cannot be lowered, so a new, empty table takes this one's place."),
		instead:   "Leave it as it is, which costs nothing more.",
	}),
	lowerIndexWarm: everyTool(does(refuses, "Warm throughput cannot be lowered."), rule{
		terraform: does(endsIndex, "Warm throughput cannot be lowered, so the index is dropped and built again."),
		instead:   "Leave it as it is, which costs nothing more.",
	}),

	enableTTL: everyTool(
		does(inPlace, "Items are deleted once that time has passed. TTL cannot change again for up to an hour."),
		rule{}),
	disableTTL: everyTool(does(inPlace, ttlIsOff), rule{}),
	disableUnnamedTTL: everyTool(does(refuses, "To turn TTL off, DynamoDB must be told its attribute."), rule{
		api: does(inPlace, ttlIsOff), amplify: does(inPlace, ttlIsOff),
		instead: "Keep the attribute's name where TTL is disabled.",
	}),
	omitTTL: everyTool(does(inPlace, ttlIsOff), rule{
		terraform: does(inPlace, "Without its block Terraform leaves TTL on, so items go on expiring. "+
			"To turn it off, keep attribute_name and set enabled = false."),
	}),
	moveTTL: {
		api:            does(refuses, "TTL must be turned off before it can take another attribute."),
		cloudFormation: mayDo(refuses, "TTL must be turned off first, so the update is rolled back or has no effect."),
		terraform:      mayDo(refuses, "TTL must be turned off first, and Terraform makes only one call."),
		instead:        "Turn TTL off, wait an hour, and turn it on with the new attribute in a second change.",
	},
	enableStream: everyTool(does(inPlace, "It holds the changes from then on."), rule{}),
	disableStream: everyTool(does(interrupts, "The stream's readers get no more changes."), rule{
		instead: "Remove the stream's readers first.",
	}),
	changeStreamView: everyTool(
		does(interrupts, "The stream ends and another begins, with a new ARN, so its readers miss changes."), rule{
			cloudFormation: mayDo(interrupts,
				"The stream ends and another begins, with a new ARN, so its readers miss changes."),
			instead: "Pause the writers, let the readers finish the old stream, and point them at the new one.",
		}),
	changeClass: everyTool(does(inPlace, "The class changes online, at most twice in 30 days."),
		rule{}),
	changeProtection: everyTool(does(inPlace, "It changes in place."), rule{}),
	changeEncryption: everyTool(does(inPlace, "The key changes in place. Clients must be allowed to use it."), rule{
		cloudFormation: does(interrupts, "CloudFormation lists this as an update with some interruption."),
		globalTable:    does(inPlace, "The key changes in place. Clients must be allowed to use it."),
		instead:        "Let every client use both keys first, and deploy at a quiet time.",
	}),
	changeRecovery: everyTool(does(inPlace, "It changes in place. To turn it off forgets every earlier point in time."),
		rule{terraform: does(inPlace, "It changes in place, unless the block is merely removed. "+
			"To turn it off forgets every earlier point in time.")}),
	changeTags: everyTool(does(inPlace, "They change in place."), rule{}),
	changeGuards: everyTool(
		does(inPlace, "The table stays as it is; this decides what a later change may do to it."),
		rule{},
	),

	addReplica: everyTool(does(inPlace, "It is copied online, and every write is then paid for there too."), rule{
		cloudFormation: does(refuses, "Only the type AWS::DynamoDB::GlobalTable has replicas."),
		globalTable:    does(inPlace, "It is copied online, and every write is then paid for there too."),
		instead:        "Retain the table, and import it as a global table first.",
	}),
	removeReplica: everyTool(does(interrupts, "That Region's copy is deleted, so its clients fail."), rule{
		instead: "Move that Region's clients first. A stack's own Region must stay.",
	}),
	severalReplicas: everyTool(does(inPlace, "The replicas change one after another."), rule{
		cloudFormation: does(refuses, "One update may add or remove only one replica, and this has more."),
		instead:        "Deploy one replica at a time.",
	}),
	changeReplicaKey: everyTool(does(inPlace, "The key changes in place."), rule{
		terraform: does(interrupts, "Terraform deletes the replica and makes it again."),
		instead:   replicaInstead,
	}),
	changeReplicaConsistency: everyTool(does(refuses, "A replica's consistency is fixed when it is made."), rule{
		terraform: does(interrupts, "Terraform deletes the replica and makes it again."),
		instead:   replicaInstead,
	}),
	changeReplicaSettings: everyTool(does(inPlace, "They change in place."), rule{}),

	unmodelled: everyTool(
		does(interrupts, "keyql does not model this property, so it cannot call the change safe."),
		rule{
			instead: "Read what the tool's own plan or change set says of it.",
		},
	),
}

// cellFor returns what a tool does to a table, or to one of its indexes.
func (r *rule) cellFor(via Tool, table *model.Table, index string) cell {
	switch {
	case via == Terraform && table.IndexAddresses[index] != "":
		return cmp.Or(r.indexResource, r.terraform)
	case via == Terraform:
		return r.terraform
	case via == CloudFormation && table.Amplify != nil:
		return cmp.Or(r.amplify, r.cloudFormation)
	case via == CloudFormation && table.Definition.Options.Resource.Region != "":
		return cmp.Or(r.globalTable, r.cloudFormation)
	case via == CloudFormation:
		return r.cloudFormation
	}
	return r.api
}
