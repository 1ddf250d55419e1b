package executor

// ForgetShapes makes the session parse and plan its next statement afresh, in new memory.
func (s *Session) ForgetShapes() {
	clear(s.prepared)
	s.idle = nil
}
