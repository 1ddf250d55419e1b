//go:build unix

package cli

import (
	"os"
	"os/exec"
	"syscall"
)

// startApart makes a process the leader of a session, so that it and its children can be stopped together,
// and none can wait for the terminal.
func startApart(process *exec.Cmd) { process.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// killAll stops a process that was started apart, and its children.
func killAll(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // it fails only if all have ended
}
