// Package capacity is DynamoDB's arithmetic of read and write units, throughput and price.
package capacity

// The sizes that DynamoDB meters by, in bytes.
const (
	ReadBlock       = 4096
	writeBlock      = 1024
	StorageOverhead = 100     // added to each stored item and index entry
	PageBytes       = 1 << 20 // ends a page: the item that reaches it is the last
)

// Consistency is how fresh a read must be, which sets its price.
type Consistency uint8

// The consistencies.
const (
	Eventual Consistency = iota
	Strong
	Transactional
)

// StrongIf returns the consistency that a flag asks for.
func StrongIf(consistent bool) Consistency {
	if consistent {
		return Strong
	}
	return Eventual
}

// BlockUnits returns the cost of reading one ReadBlock.
func (c Consistency) BlockUnits() float64 {
	return [...]float64{Eventual: 0.5, Strong: 1, Transactional: 2}[c]
}

// ReadBlocks returns how many blocks one read of so many bytes is charged for.
func ReadBlocks(bytes int) int { return int(blocks(bytes, ReadBlock)) }

// ReadUnits returns the cost of one read of so many bytes.
func ReadUnits(bytes int, c Consistency) float64 { return blocks(bytes, ReadBlock) * c.BlockUnits() }

// WriteUnits returns the cost of one write of so many bytes.
func WriteUnits(bytes int) float64 { return blocks(bytes, writeBlock) }

// ItemWriteUnits returns the table's share of a write, given the larger of its item's sizes before and after.
func ItemWriteUnits(bytes int, transactional bool) float64 {
	if transactional {
		return 2 * WriteUnits(bytes)
	}
	return WriteUnits(bytes)
}

// PageIsFull reports whether a page ends, given the bytes of its entries and the blocks fetched for a local index.
func PageIsFull(bytes, fetchedBlocks int) bool {
	if fetchedBlocks > 0 {
		bytes = (ReadBlocks(bytes) + fetchedBlocks) * ReadBlock
	}
	return bytes >= PageBytes
}

func blocks(bytes, size int) float64 { return float64(max(1, (bytes+size-1)/size)) }

// Units is what one table or one index used.
type Units struct {
	Table       string
	Index       string // empty for the table itself
	Read, Write float64
	Throttled   int // requests refused because this budget had run out
}

func (u *Units) add(more Units) {
	u.Read += more.Read
	u.Write += more.Write
	u.Throttled += more.Throttled
}

// Usage adds up units by table and index, in the order of first use.
type Usage []Units

// Add counts more units.
func (u *Usage) Add(more Units) {
	for i := range *u {
		if have := &(*u)[i]; have.Index == more.Index && have.Table == more.Table {
			have.add(more)
			return
		}
	}
	*u = append(*u, more)
}

// Of returns the units of one table, or of one of its indexes.
func (u Usage) Of(table, index string) Units {
	for _, have := range u {
		if have.Index == index && have.Table == table {
			return have
		}
	}
	return Units{Table: table, Index: index}
}

// Total returns the units of all tables and indexes together.
func (u Usage) Total() (read, write float64) {
	for _, have := range u {
		read += have.Read
		write += have.Write
	}
	return read, write
}

// What one partition key value serves in a second.
const (
	PartitionReadUnits  = 3000
	PartitionWriteUnits = 1000
)

// TableQuota is the read units, and the write units, that a table or a global index may use in a second until AWS raises it.
const TableQuota = 40_000
