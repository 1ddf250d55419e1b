//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const connections = 16

// endpoint is a server's process.
type endpoint struct {
	process *exec.Cmd
	address string
	ready   time.Duration // from its start to its first answer
}

// start runs the command, with a free port in place of PORT, and returns when it has answered.
func start(command ...string) (*endpoint, error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	probe.Close()
	e := &endpoint{address: probe.Addr().String(), process: exec.Command(command[0])}
	_, port, _ := net.SplitHostPort(e.address)
	for _, arg := range command[1:] {
		e.process.Args = append(e.process.Args, strings.ReplaceAll(arg, "PORT", port))
	}
	started := time.Now()
	if err := e.process.Start(); err != nil {
		return nil, err
	}
	for e.ready < 20*time.Second {
		time.Sleep(time.Millisecond)
		err = e.converse(once([]byte("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")))
		e.ready = time.Since(started)
		if err == nil {
			return e, nil
		}
	}
	e.stop()
	return nil, fmt.Errorf("%s does not answer: %w", command[0], err)
}

func (e *endpoint) stop() {
	_ = e.process.Process.Kill() // it may have died, which its requests have shown
	_ = e.process.Wait()
}

// A supply gives the next request to send, or nil.
type supply func() []byte

func once(request []byte) supply { return cycle([][]byte{request}, func(n int) bool { return n < 1 }) }

// cycle goes round the requests for as long as more says of the number given so far. It is safe for concurrent use.
func cycle(requests [][]byte, more func(n int) bool) supply {
	var count atomic.Int64
	return func() []byte {
		if n := int(count.Add(1) - 1); more(n) {
			return requests[n%len(requests)]
		}
		return nil
	}
}

// converse sends requests one after another on a connection. Every one must succeed.
func (e *endpoint) converse(next supply) error {
	connection, err := net.Dial("tcp", e.address)
	if err != nil {
		return err
	}
	defer connection.Close()
	replies := bufio.NewReader(connection)
	for request := next(); request != nil; request = next() {
		if _, err := connection.Write(request); err != nil {
			return err
		}
		reply, err := http.ReadResponse(replies, nil)
		if err != nil {
			return err
		}
		if reply.StatusCode != http.StatusOK {
			text, _ := io.ReadAll(reply.Body)
			return fmt.Errorf("%s: %s: %s", e.process.Path, reply.Status, text)
		}
		if err := reply.Body.Close(); err != nil { // which reads it
			return err
		}
	}
	return nil
}

// load converses on all the connections at once.
func (e *endpoint) load(next supply) error {
	var group errgroup.Group
	for range connections {
		group.Go(func() error { return e.converse(next) })
	}
	return group.Wait()
}

// usage returns the CPU time that the process has taken, and its resident bytes.
func (e *endpoint) usage() (cpu time.Duration, resident int, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", e.process.Process.Pid))
	if err != nil {
		return 0, 0, err
	}
	const firstAfterName, userTicks, systemTicks, residentPages = 3, 14, 15, 24 // as proc(5) numbers them
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	field := func(number int) int {
		n, _ := strconv.Atoi(fields[number-firstAfterName])
		return n
	}
	ticks := time.Duration(field(userTicks) + field(systemTicks))
	return ticks * 10 * time.Millisecond, field(residentPages) * os.Getpagesize(), nil
}

// serveFixedReply is the most that a server on net/http could do.
func serveFixedReply(address string) error {
	reply := []byte(`{"Item":` + served.at(0).wireItem() + `}`)
	return http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/x-amz-json-1.0")
		_, _ = w.Write(reply)
	}))
}
