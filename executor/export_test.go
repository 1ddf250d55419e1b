package executor

// ForgetShapes makes the session parse and plan its next statement afresh, in new memory.
func (s *Session) ForgetShapes() {
	s.db = &DB{engine: s.engine}
	s.lastShape = nil
	s.idle = nil
}
