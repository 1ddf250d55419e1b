package hazard

// This file is for a server on which each client has a copy of the database, and so a log of its own.

// Follow makes a new log listen and mark as another does.
func (l *Log) Follow(original *Log) {
	l.listening.Store(original.listening.Load())
	l.marks = original.marks
}

// Merge returns a log with the shapes and the findings of several.
func Merge(logs ...*Log) *Log {
	all := new(Log)
	for _, l := range logs {
		shapes, complete := l.Shapes()
		all.overflow = all.overflow || !complete
		for _, s := range shapes {
			all.mergeShape(&s)
		}
		for _, f := range l.Findings() {
			all.keep(findingKey{f.Code, f.Shape}, f.Evidence, func() Finding { return f })
		}
	}
	return all
}

func (l *Log) mergeShape(from *Shape) {
	example := Request{
		ID: from.ID, Operation: from.Operation, Table: from.Table, Index: from.Index,
		Statement: func() string { return from.Statement },
	}
	s := l.shapeOf(&example)
	if s.Struck == 0 && from.Struck > 0 {
		s.describe(&example)
	}
	for _, table := range from.Tables {
		s.noteTable(table)
	}
	s.Exposed |= from.Exposed
	s.Struck += from.Struck
	s.Retried += from.Retried
	s.Spared = s.Spared || from.Spared
}
