package cli

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// startApart keeps the console's Ctrl-C from a process.
func startApart(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killAll stops a process that is still running, and its children. The number of one that has ended may be another's.
func killAll(leader *os.Process) {
	_ = leader.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() // it may have just ended
	})
}
