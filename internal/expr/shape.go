package expr

import "encoding/binary"

// AppendShape appends bytes that are equal for two conditions exactly when they differ only in their values.
func (c *Condition) AppendShape(dst []byte) []byte {
	if c == nil {
		return append(dst, 0)
	}
	dst = appendName(dst, string(c.Op))
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(c.Terms))), uint64(len(c.Operands)))
	for _, term := range c.Terms {
		dst = term.AppendShape(dst)
	}
	for i := range c.Operands {
		dst = c.Operands[i].appendShape(dst)
	}
	return dst
}

// AppendShape is as for a Condition.
func (u Update) AppendShape(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(u)))
	for i := range u {
		dst = u[i].Value.appendShape(u[i].Path.appendShape(appendName(dst, string(u[i].Verb))))
	}
	return dst
}

func (o *Operand) appendShape(dst []byte) []byte {
	dst = o.Path.appendShape(binary.AppendUvarint(append(dst, byte(o.Form)), uint64(o.Slot)))
	for i := range o.Operands {
		dst = o.Operands[i].appendShape(dst)
	}
	return dst
}

func (p Path) appendShape(dst []byte) []byte {
	dst = append(appendName(dst, p.Attribute), byte(len(p.Steps)))
	for _, step := range p.Steps {
		dst = binary.AppendUvarint(appendName(dst, step.Key), uint64(step.Position))
	}
	return dst
}

func appendName(dst []byte, name string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(name))), name...)
}
