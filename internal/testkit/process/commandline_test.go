package process

import (
	"errors"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/keyql/keyql/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the output that scripts expect, instead of comparing with it")

// TestMain puts the test binary on the PATH as keyql.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"keyql": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

func TestCommandLine(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "../../../testdata/cli",
		UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  status,
			"windows": windows,
			"flip":    flip,
		},
	})
}

func TestAServersOwnWordsAreShown(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"__type": "OutOfTeaException", "message": "come back later"}`, http.StatusBadRequest)
	}))
	defer server.Close()
	cmd := exec.CommandContext(
		t.Context(),
		"keyql",
		"--endpoint-url",
		server.URL,
		"--region",
		"test",
		"-c",
		"SHOW TABLES",
	)
	cmd.Env = []string{
		"HOME=" + t.TempDir(),
		"AWS_ACCESS_KEY_ID=dummy",
		"AWS_SECRET_ACCESS_KEY=dummy",
		"AWS_EC2_METADATA_DISABLED=true",
	}
	output, _ := cmd.CombinedOutput()
	if want := "error[remote]: DynamoDB: OutOfTeaException: come back later"; cmd.ProcessState.ExitCode() != 1 ||
		!strings.Contains(string(output), want) {
		t.Errorf("got %v and:\n%s", cmd.ProcessState, output)
	}
}

// status is "status N COMMAND...": it runs the command, which must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
		err = nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// windows is "windows FILE...": it gives the files a byte-order mark and CRLF.
func windows(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		text := "\ufeff" + strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n")
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o600))
	}
}

// flip is "flip FILE OFFSET": it changes one bit of that byte.
func flip(ts *testscript.TestScript, _ bool, args []string) {
	offset, err := strconv.Atoi(args[1])
	ts.Check(err)
	content := []byte(ts.ReadFile(args[0]))
	content[offset] ^= 1
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), content, 0o600))
}
