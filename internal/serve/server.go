package serve

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/keyql/keyql/diag"
)

// Server is a socket, and the requests on it.
type Server struct {
	// Patience is how long a client may take to send a request, or to take a part of the reply.
	// The time that the answer takes, as in a long WAIT, does not count.
	Patience time.Duration
	// Grace is how long Stop lets requests go on before it cancels them.
	Grace time.Duration

	listener *net.TCPListener
	http     *http.Server
	cancel   context.CancelFunc
}

// Listen takes the port. Clients wait there until Start is called. The caller must call Stop.
func Listen(host string, port uint16) (*Server, error) {
	address := net.JoinHostPort(host, strconv.Itoa(int(port)))
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, diag.New(diag.IO, "cannot listen on %s: the port is in use; choose another with --port", address)
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err // without the address again
	}
	if failed, ok := errors.AsType[*os.SyscallError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, diag.New(diag.IO, "cannot listen on %s: %w", address, err)
	}
	return &Server{Patience: 10 * time.Second, Grace: 30 * time.Second, listener: listener.(*net.TCPListener)}, nil
}

// IsLoopback reports whether only this machine can connect.
func (s *Server) IsLoopback() bool { return s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// URL is where a program on this machine finds the server.
func (s *Server) URL() *url.URL {
	address := *s.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return &url.URL{Scheme: "http", Host: address.String()}
}

// Start answers requests in the background. It calls failed if the socket breaks.
func (s *Server) Start(handler http.Handler, failed func(error)) {
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	s.http = &http.Server{
		Handler:        handler,
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ReadTimeout:    s.Patience,
		IdleTimeout:    10 * time.Minute, // longer than an SDK keeps a connection, so that it never sends on one being closed
		MaxHeaderBytes: 64 << 10,
	}
	go func() {
		if err := s.http.Serve(listener{s.listener, s.Patience}); !errors.Is(err, http.ErrServerClosed) {
			failed(diag.New(diag.IO, "the server has stopped: %w", err))
		}
	}()
}

// Stop takes no more requests, and returns when those under way have ended. It may be called again.
func (s *Server) Stop() {
	if s.http != nil {
		defer s.cancel()
		defer time.AfterFunc(s.Grace, s.cancel).Stop()
		_ = s.http.Shutdown(context.Background()) // it can fail only to close the socket
	}
	s.listener.Close()
}

// listener gives each write a deadline of its own. The http.Server's WriteTimeout would count the answer's time too.
type listener struct {
	*net.TCPListener
	patience time.Duration
}

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &connection{accepted, l.patience}, nil
}

type connection struct {
	*net.TCPConn
	patience time.Duration
}

func (c *connection) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.TCPConn.Write(p)
}
