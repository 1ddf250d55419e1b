package storage

const chunkLen = 512

// chunked gathers very many values. One growing slice would be copied again and again.
type chunked[T any] [][]T

func (c chunked[T]) with(v T) chunked[T] {
	if len(c) == 0 {
		return chunked[T]{{v}} // most stay small
	}
	if last := &c[len(c)-1]; len(*last) < chunkLen {
		*last = append(*last, v)
		return c
	}
	return append(c, append(make([]T, 0, chunkLen), v))
}

func (c chunked[T]) at(i slot) *T { return &c[i/chunkLen][i%chunkLen] }
