package hunts

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/keyql/keyql/internal/cli"
	"github.com/keyql/keyql/internal/hazard"
)

// TestMain puts the test binary on the PATH as keyql and as shop, and as the README's npm.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"keyql": func() { os.Exit(cli.Main(os.Args[1:])) },
		"shop":  func() { runShop(os.Args[1:]...) },
		"npm":   func() { runShop("short_page") },
	})
}

// folder is where a test runs its commands. It has schema.sql.
type folder struct {
	*testing.T
	path        string
	environment []string
}

func newFolder(t *testing.T, environment ...string) folder {
	t.Parallel()
	path := t.TempDir()
	if err := os.CopyFS(path, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	// Under the race detector, a process otherwise sleeps for a second as it ends.
	return folder{t, path, append(environment, "HOME="+path, "PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0")}
}

type ending struct {
	status         int
	stdout, stderr string
}

func (f folder) run(command ...string) ending {
	f.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(f.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = f.path, f.environment, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		f.Fatal(err)
	}
	return ending{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

type finding struct{ Code, Table, Index, Operation, Statement, Finding, Fix, Replay string }

// hunt runs keyql hunt with some arguments, which must end in a status.
func (f folder) hunt(status int, arguments string) (findings []finding, stderr string) {
	f.Helper()
	end := f.run(strings.Fields("keyql hunt --format jsonl schema.sql " + arguments)...)
	if end.status != status {
		f.Fatalf("exit status %d, want %d:\n%s%s", end.status, status, end.stdout, end.stderr)
	}
	for line := range strings.Lines(end.stdout) {
		var row finding
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			f.Fatalf("%v: %s", err, line)
		}
		findings = append(findings, row)
	}
	return findings, end.stderr
}

func (f folder) expectText(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("there is no %q in:\n%s", part, text)
		}
	}
}

// expectBugs checks that the findings are just those of some of the shop's bugs, each with its request.
func (f folder) expectBugs(findings []finding, codes ...string) {
	f.Helper()
	var found []string
	for _, got := range findings {
		found = append(found, got.Code)
		want := bugs[got.Code]
		if got.Operation != want.operation || got.Table != want.table || got.Index != want.index ||
			!strings.HasPrefix(got.Statement, want.statement) || got.Finding == "" || got.Fix == "" {
			f.Errorf("got %+v, want %+v", got, want)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(codes))) {
		f.Fatalf("found %v, want %v", found, codes)
	}
}

// replay checks that a finding's command line shows it again: as a failed test, or else as a row of SHOW HAZARDS.
func (f folder) replay(found finding) {
	f.Helper()
	if runtime.GOOS == "windows" {
		return // the line is for a POSIX shell
	}
	end := f.run("sh", "-c", found.Replay)
	if strings.Contains(found.Replay, "SHOW HAZARDS") {
		f.expectText(end.stdout, found.Code+" in "+found.Operation+" on "+found.Table)
	} else if f.expectText(end.stderr, "FAIL"); end.status != 1 {
		f.Errorf("%s ended with status %d", found.Replay, end.status)
	}
}

func TestEachBugIsFoundAndShownAgain(t *testing.T) {
	for _, code := range hazard.Codes {
		t.Run(string(code), func(t *testing.T) {
			f := newFolder(t)
			findings, stderr := f.hunt(1, "-- shop "+string(code))
			f.expectBugs(findings, string(code))
			f.replay(findings[0])
			if code.Fault() != 0 {
				f.expectText(stderr, "the suite's output ended:\n  | testing "+string(code)+"\n  | FAIL")
			}
		})
	}
}

func TestSoundCodeGetsNoFindingAndNoWarning(t *testing.T) {
	all := strings.Join(slices.Sorted(maps.Keys(bugs)), " ")
	for _, tests := range slices.Concat(
		slices.Collect(maps.Keys(bugs)), slices.Collect(maps.Keys(soundTests)), []string{"--no-retry-headers " + all},
	) {
		t.Run(tests, func(t *testing.T) {
			if findings, stderr := newFolder(t).hunt(0, "-- shop --mended "+tests); findings != nil || stderr != "" {
				t.Errorf("got %+v and:\n%s", findings, stderr)
			}
		})
	}
}

// Nothing but the traffic itself tells a retry from a new request.
func TestOneHuntFindsEveryBugWithoutRetryHeaders(t *testing.T) {
	f, codes := newFolder(t), slices.Sorted(maps.Keys(bugs))
	findings, _ := f.hunt(1, "-- shop --no-retry-headers "+strings.Join(codes, " "))
	f.expectBugs(findings, codes...)
}

func TestABugIsFoundAfterOthersHaveUsedUpTheRetries(t *testing.T) {
	f := newFolder(t)
	findings, _ := f.hunt(1, "--only lost_reply -- shop many_retries lost_reply")
	f.expectBugs(findings, "lost_reply")
}

func TestAClientThatNeverRetriesLosesNoReplyTwice(t *testing.T) {
	f := newFolder(t)
	_, stderr := f.hunt(0, "-- shop --no-retries lost_reply")
	f.expectText(stderr, "warning: the suite fails under lost_reply, but its client does not retry")
}

func TestANeglectedBatchIsFoundThoughTheTestsPass(t *testing.T) {
	f := newFolder(t)
	findings, _ := f.hunt(1, "-- shop unchecked")
	if len(findings) != 1 || findings[0].Code != "unprocessed" {
		t.Fatalf("got %+v", findings)
	}
	f.replay(findings[0])
}

func TestALostUpdateIsToldFromASetUpWithTheSameTraffic(t *testing.T) {
	for _, tests := range []string{
		"rename", "withdraw", "rename fixtures", "restock", "checked_count restock", "checked_count lost_update",
		"add_to_list", "add_to_set",
	} {
		t.Run(tests, func(t *testing.T) {
			f := newFolder(t)
			findings, _ := f.hunt(1, "-- shop "+tests)
			if len(findings) != 1 || findings[0].Code != "lost_update" {
				t.Fatalf("got %+v", findings)
			}
			f.replay(findings[0])
		})
	}
}

func TestTablesThatTheSuiteMakesAreToldApart(t *testing.T) {
	f := newFolder(t)
	findings, _ := f.hunt(1, "--only short_page -- shop own_tables")
	if len(findings) != 2 || findings[0].Table != "books" || findings[1].Table != "loans" {
		t.Fatalf("got %+v", findings)
	}
	f.replay(findings[0])
}

// A second deposit into the same account would fail its test.
func TestASuiteMayIsolateItsWorkersAndResetItsTables(t *testing.T) {
	f := newFolder(t)
	findings, _ := f.hunt(1, "--isolate -- shop lost_reply --reset lost_reply "+
		"--new-worker lost_reply lost_update --new-worker lost_update short_page")
	f.expectBugs(findings, "lost_reply", "lost_update", "short_page")
	for _, found := range findings {
		f.replay(found)
	}
}

func TestOnlyWhatTheTrafficCouldMeetIsTried(t *testing.T) {
	for tests, want := range map[string]string{
		"stale_read":           "0 findings in 1 run\n", // a put, and a consistent get
		"first_few":            "0 findings in 1 run\n",
		"short_page":           "0 findings in 2 runs\n",
		"conflict":             "0 findings in 2 runs\n", // its token rules out lost_reply
		"unordered lost_reply": "0 findings in 4 runs\n", // the batch may be unprocessed too
	} {
		t.Run(tests, func(t *testing.T) {
			f := newFolder(t)
			f.expectText(f.run(strings.Fields("keyql hunt schema.sql -- shop --mended "+tests)...).stdout, want)
		})
	}
}

func TestOnlyChoosesTheKinds(t *testing.T) {
	f := newFolder(t)
	findings, _ := f.hunt(1, "--only TTL_UNIT --only conflict -- shop short_page conflict lost_update ttl_unit")
	f.expectBugs(findings, "conflict", "ttl_unit")
}

func TestEveryRunCanHaveOnePort(t *testing.T) {
	f := newFolder(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	_, stderr := f.hunt(2, "--port "+port+" -- shop")
	f.expectText(stderr, "error[io]", port)
	free.Close()

	findings, _ := f.hunt(1, "--port "+port+" -- shop environment short_page")
	seen, _ := os.ReadFile(filepath.Join(f.path, "environment"))
	f.expectText(string(seen)+findings[0].Replay, "AWS_ENDPOINT_URL=http://127.0.0.1:"+port, "--port "+port)
}

func TestTheSameSeedGivesTheSameHunt(t *testing.T) {
	f := newFolder(t)
	hunt := func() ending {
		return f.run("keyql", "hunt", "--set", "seed=7", "schema.sql", "--only", "unordered", "-c",
			"INSERT INTO accounts VALUES {id: uuid()}", "--", "shop", "short_page", "unordered")
	}
	first := hunt()
	if f.expectText(first.stdout, "--port 0 --set seed=7 schema.sql", "1 finding in"); hunt() != first {
		t.Errorf("the second hunt differs from:\n%s", first.stdout)
	}
}

func TestMistakesAndBrokenSuitesEndInStatus2(t *testing.T) {
	for arguments, want := range map[string]string{
		"-- shop fail":                       "FAIL: as ever\n\nerror[unsupported]: the suite fails on a plain server",
		"-- shop short_page flaky":           "error[unsupported]: the suite is flaky",
		"":                                   "expected -- and the command",
		"-- no-such-program":                 "error[io]: cannot run no-such-program",
		"--only throttle -- shop":            "--only takes one of",
		"missing.sql -- shop":                "error[io]",
		"-c DROP -- shop":                    "error[syntax]",
		"--set fault=throttle -- shop":       "error[invalid_setting]: keyql hunt sets the faults itself",
		"--db shop.db -- shop":               "unknown flag --db",
		"--endpoint-url http://localhost --": "unknown flag --endpoint-url",
	} {
		t.Run(arguments, func(t *testing.T) {
			f := newFolder(t)
			findings, stderr := f.hunt(2, arguments)
			if f.expectText(stderr, want); findings != nil {
				t.Errorf("got %+v", findings)
			}
		})
	}
}

func TestARunThatHangsIsStoppedWithItsChildren(t *testing.T) {
	witness, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { witness.Close() })
	f := newFolder(t, "SHOP_WITNESS="+witness.Addr().String())
	findings, stderr := f.hunt(1, "-- shop hang")
	f.expectBugs(findings, "short_page")
	f.expectText(stderr, "(it hung, and was stopped after")

	child, err := witness.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	_ = child.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(child); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the suite's child is still running")
	}
}

// The tests of keyql serve show that this environment leads nowhere else.
func TestTheSuiteHasTheEnvironmentOfServe(t *testing.T) {
	f := newFolder(t, "AWS_ACCESS_KEY_ID=mine", "AWS_SECRET_ACCESS_KEY=mine", "AWS_SESSION_TOKEN=mine",
		"AWS_PROFILE=mine", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true", "AWS_ENDPOINT_URL_DYNAMODB=mine")
	environmentUnder := func(command string) string {
		end := f.run(strings.Fields(command + " -- shop environment")...)
		seen, err := os.ReadFile(filepath.Join(f.path, "environment"))
		if err != nil || end.status != 0 {
			t.Fatal(err, end)
		}
		return regexp.MustCompile(`127.0.0.1:\d+`).ReplaceAllString(string(seen), "SERVER")
	}
	hunted, served := environmentUnder("keyql hunt"), environmentUnder("keyql serve --port 0")
	f.expectText(hunted, "AWS_ENDPOINT_URL_DYNAMODB=http://SERVER")
	if hunted != served || strings.Contains(hunted, "=mine") {
		t.Errorf("under hunt: %s\nunder serve: %s", hunted, served)
	}
}

func TestTheReadmeShowsARealFinding(t *testing.T) {
	f := newFolder(t)
	readme, err := os.ReadFile("../../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```console\n\\$ (keyql hunt .*?)\n(.*?)```").FindStringSubmatch(string(readme))
	if example == nil {
		t.Fatal("the README has no hunt")
	}
	seed := regexp.MustCompile(`seed=\d+`)
	got := strings.TrimSpace(f.run(strings.Fields(example[1])...).stdout)
	if seed.ReplaceAllString(got, "") != seed.ReplaceAllString(strings.TrimSpace(example[2]), "") {
		t.Errorf("the README's hunt prints:\n%s", got)
	}
}
