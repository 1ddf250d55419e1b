package datafile

// WriteWhole writes a file that holds no rows as Create does: whole or not at all, and never over a database.
func WriteWhole(path string, content []byte, isDatabase func(head []byte) bool) error {
	file, err := createPending(path, isDatabase)
	if err != nil {
		return writeError(path, err)
	}
	defer file.discard()
	_, err = file.Write(content)
	if err == nil {
		err = file.commit()
	}
	if err != nil {
		return writeError(path, err)
	}
	return nil
}
