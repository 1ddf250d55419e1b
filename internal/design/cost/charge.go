package cost

import "github.com/keyql/keyql/value"

// Charge is units a second on a table or an index, and how they fall on its partitions.
type Charge struct {
	Index       string // empty for the table
	Read, Write float64
	Keys        []KeyCharge // in which a key may come many times; shared, so not to be changed
	Spread      float64     // the read units that fall on each partition by its size, as a scan's do
}

// KeyCharge is some of the units on a partition key.
type KeyCharge struct {
	Key value.Value
	KeyUnits
}

// On returns the units on one partition key.
func (c *Charge) On(key value.Value) (units KeyUnits) {
	for _, part := range c.Keys {
		if part.Key == key {
			units = units.Plus(part.KeyUnits)
		}
	}
	return units
}

// KeyUnits is units a second on one partition key.
type KeyUnits struct {
	Read, Write float64
	Draws       int // the drawn calls that had the key
}

// Certain is the Draws of a key that owes nothing to chance.
const Certain = 1 << 20

// Plus returns the sum.
func (u KeyUnits) Plus(more KeyUnits) KeyUnits {
	return KeyUnits{u.Read + more.Read, u.Write + more.Write, u.Draws + more.Draws}
}

// add counts units on a partition or, if that is missing, on all.
func (c *Charge) add(partition value.Value, units KeyUnits) {
	c.Read += units.Read
	c.Write += units.Write
	if partition.Missing() {
		c.Spread += units.Read
		return
	}
	if last := len(c.Keys) - 1; last >= 0 && c.Keys[last].Key == partition {
		c.Keys[last].KeyUnits = c.Keys[last].Plus(units)
	} else {
		c.Keys = append(c.Keys, KeyCharge{partition, units})
	}
}

// of returns the charge under an index's name. What is remembered has none, as it serves every index of its layout.
func (c Charge) of(index string) Charge {
	c.Index = index
	return c
}
