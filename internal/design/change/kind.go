package change

// kind is a row of the rules.
type kind uint8

const (
	addTable kind = iota
	importTable
	removeTable
	abandonTable
	changeAddress
	changeStack
	forceReplacement
	replaceUnseen
	addTrigger
	fireTrigger
	flaw
	rename
	changeType
	changeSource
	changeRegion
	changePlace // which may be the same one, by another name
	changeKey
	changeKeyType
	changeLocalIndex
	addIndex
	dropIndex
	alterIndex
	changeIndexKeyType
	changeIndexAddress
	indexToBlock
	indexToResource
	mismatchAttributes
	severalIndexes // not a change of its own, but true of each of them
	sandboxIndex   // like severalIndexes
	changeBilling
	raiseCapacity
	lowerCapacity
	changeMaximum
	changeScaled
	raiseWarm
	lowerWarm
	lowerIndexWarm
	enableTTL
	disableTTL
	disableUnnamedTTL
	omitTTL
	moveTTL
	enableStream
	disableStream
	changeStreamView
	changeClass
	changeProtection
	changeEncryption
	changeRecovery
	changeTags
	changeGuards
	addReplica
	removeReplica
	severalReplicas // like severalIndexes
	changeReplicaKey
	changeReplicaConsistency
	changeReplicaSettings
	unmodelled
	kinds // how many there are
)

func (k kind) needsNewTable() bool {
	return k == rename || k == changeKey || k == changeKeyType || k == changeLocalIndex
}

func (k kind) changesGlobalIndex() bool {
	return k == addIndex || k == dropIndex || k == alterIndex || k == changeIndexKeyType
}
