package serve

import (
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/keyql/keyql/internal/wire"
)

const (
	smallBody       = 64 << 10         // never waits
	bodyMemoryLimit = 2 * wire.MaxBody // shared by the larger requests under way
)

// largeBody waits for memory once a small body's worth has arrived. So memory is bounded however many
// clients send at once, and one that only announces a large body holds up nobody.
type largeBody struct {
	io.ReadCloser
	memory *semaphore.Weighted
	w      http.ResponseWriter
	r      *http.Request

	read, held int64
}

func (b *largeBody) Read(p []byte) (int, error) {
	if b.held == 0 && b.read >= smallBody {
		if err := b.reserve(); err != nil {
			return 0, err
		}
	}
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	return n, err
}

func (b *largeBody) reserve() error {
	size := b.r.ContentLength
	if size < 0 || size > wire.MaxBody {
		size = wire.MaxBody
	}
	if err := b.memory.Acquire(b.r.Context(), size); err != nil {
		return err
	}
	b.held = size
	// The wait was not the client's fault, so its time starts again.
	if server, ok := b.r.Context().Value(http.ServerContextKey).(*http.Server); ok && server.ReadTimeout > 0 {
		deadline := time.Now().Add(server.ReadTimeout)
		_ = http.NewResponseController(b.w).SetReadDeadline(deadline) // if it cannot, the old deadline holds
	}
	return nil
}

func (b *largeBody) release() { b.memory.Release(b.held) }
