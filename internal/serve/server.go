package serve

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/keyql/keyql/diag"
)

// Server is a socket, and the requests on it.
type Server struct {
	// ClientTimeout is how long a client may take to send a request, or to take a part of the reply.
	// The time that the answer takes, as in a long WAIT, does not count.
	ClientTimeout time.Duration
	// ShutdownTimeout is how long Stop lets requests go on before it cancels them.
	ShutdownTimeout time.Duration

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
	return &Server{
		ClientTimeout:   10 * time.Second,
		ShutdownTimeout: 30 * time.Second,
		listener:        listener.(*net.TCPListener),
	}, nil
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

// Service is what a Server needs of a Handler.
type Service interface {
	http.Handler
	KeepStart() error
}

// Start has the handler keep its start, and answers requests in the background. It calls failed if either breaks.
func (s *Server) Start(handler Service, failed func(error)) {
	if err := handler.KeepStart(); err != nil {
		failed(diag.New(diag.IO, "the server cannot start: %w", err))
		return
	}

	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	s.http = &http.Server{
		Handler:        handler,
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ReadTimeout:    s.ClientTimeout,
		IdleTimeout:    10 * time.Minute, // longer than an SDK keeps a connection, so it never sends on a closing one
		MaxHeaderBytes: 64 << 10,
	}
	go func() {
		if err := s.http.Serve(listener{s.listener, s.ClientTimeout}); !errors.Is(err, http.ErrServerClosed) {
			failed(diag.New(diag.IO, "the server has stopped: %w", err))
		}
	}()
}

// Stop takes no more requests, and returns when those under way have ended. It may be called again.
func (s *Server) Stop() {
	if s.http != nil {
		defer s.cancel()
		defer time.AfterFunc(s.ShutdownTimeout, s.cancel).Stop()
		_ = s.http.Shutdown(context.Background()) // it can fail only to close the socket
	}
	s.listener.Close()
}

// listener gives each write a deadline of its own. The http.Server's WriteTimeout would count the answer's time too.
type listener struct {
	*net.TCPListener
	timeout time.Duration
}

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &connection{accepted, l.timeout}, nil
}

type connection struct {
	*net.TCPConn
	timeout time.Duration
}

func (c *connection) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.TCPConn.Write(p)
}

// RaiseMaxProcs suits the process to clients that run on the same few cores, unless the user has set GOMAXPROCS.
// A reply wakes its client, which may take the core from the thread that sent it. With only a thread for each
// core, the requests queued on that thread then wait while another core is idle.
func RaiseMaxProcs() {
	const fewestThreads = 4
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < fewestThreads {
		runtime.GOMAXPROCS(fewestThreads)
	}
}
