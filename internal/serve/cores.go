package serve

import (
	"os"
	"runtime"
)

// ShareCores suits the process to clients that run on the same few cores, unless the user has set GOMAXPROCS.
// A reply wakes its client, which may take the core from the thread that sent it. With only a thread for each
// core, the requests queued on that thread then wait while another core is idle.
func ShareCores() {
	const fewestThreads = 4
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < fewestThreads {
		runtime.GOMAXPROCS(fewestThreads)
	}
}
