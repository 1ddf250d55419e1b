//go:build unix

package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/keyql/keyql/internal/testkit/ptytest"
)

const (
	up, left, home, end, del = "\x1b[A", "\x1b[D", "\x1b[1~", "\x1b[4~", "\x1b[3~"
	ctrlC, ctrlD, ctrlR      = "\x03", "\x04", "\x12"

	createSongs = "CREATE TABLE songs (id NUMBER PARTITION KEY, title STRING);"
)

func paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// shell is keyql running on a terminal.
type shell struct {
	*ptytest.Terminal
	t        *testing.T
	cmd      *exec.Cmd
	greeting string // what came before the first prompt
}

// launch describes how keyql is started.
type launch struct {
	args, env []string
	columns   uint16
}

func (l launch) start(t *testing.T) shell {
	t.Helper()
	s := shell{Terminal: ptytest.New(t, l.columns), t: t, cmd: exec.CommandContext(t.Context(), "keyql", l.args...)}
	s.cmd.Dir = t.TempDir()
	s.cmd.Env = append([]string{"HOME=" + s.cmd.Dir, "TERM=xterm"}, l.env...)
	s.cmd.Stdin = s.Device
	s.cmd.Stdout = s.Device
	s.cmd.Stderr = s.Device
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.cmd.Wait() })
	s.greeting = s.Expect("to leave.\n")
	s.Expect("> ")
	return s
}

// withSongs starts keyql with an empty table and rows shown as JSON.
var withSongs = launch{args: []string{"-i", "--format", "jsonl", "-c", createSongs}, columns: 120}

// enter types a line, and returns what is shown after it, up to the end of the next prompt.
func (s shell) enter(keys string) string {
	s.t.Helper()
	s.Type(keys + "\r")
	s.Expect("\n")
	return s.Expect("> ") + "> "
}

func (s shell) check(keys, want string) {
	s.t.Helper()
	if got := s.enter(keys); !strings.Contains(got, want) {
		s.t.Fatalf("typed %q, got:\n%s\nwant: %s", keys, got, want)
	}
}

func checkExit(t *testing.T, cmd *exec.Cmd, want int) {
	t.Helper()
	err := cmd.Wait()
	if cmd.ProcessState.ExitCode() != want {
		t.Errorf("got %v, want exit status %d", err, want)
	}
}

func TestPromptShowsWhatIsOpen(t *testing.T) {
	s := withSongs.start(t)
	s.check("INSERT INTO songs", "  ...> ")
	s.check("VALUES (1,", "    (> ")
	s.check("'a;", "    '> ")
	s.check("b') /* ;", "   /*> ")
	s.check("*/;", "keyql> ")
	s.check("SELECT * FROM songs;", `{"id":1,"title":"a;\nb"}`)
	s.check("BEGIN;", "keyql (tx)> ")
	s.check("ROLLBACK;", "keyql> ")
}

func TestTheTourShowsItsStatementsOnATerminal(t *testing.T) {
	s := launch{args: []string{"tour", "-i"}, env: []string{"NO_COLOR=1"}, columns: 120}.start(t)
	const want = "can be added at any time.\nCREATE GLOBAL INDEX by_singer ON songs (singer, song_name);\ncreated global index"
	if !strings.Contains(s.greeting, want) {
		t.Errorf("got:\n%s", s.greeting)
	}
	if got := s.enter("SELECT 6 * 7 AS n;"); strings.Contains(got, "SELECT") {
		t.Errorf("a typed statement is shown again:\n%s", got)
	}
}

func TestCtrlZIsHarmlessWithoutAShell(t *testing.T) {
	s := withSongs.start(t)
	s.Type("SELECT 40 +")
	s.Expect("40 +")
	s.Type("\x1a")
	s.Expect("40 +") // drawn again
	s.check(" 2 AS n;", `{"n":42}`)
}

func TestPromptNamesTheDatabase(t *testing.T) {
	launch{args: []string{"--db", "music.db"}}.start(t).check("", "keyql:music.db> ")
}

func TestWaysToLeave(t *testing.T) {
	for _, keys := range []string{".quit\r", ".exit\r", "exit\r", "QUIT;\r", ctrlD} {
		s := withSongs.start(t)
		s.check("SELECT * FROM sogns;", "<stdin>:1:15: error[table_not_found]")
		s.Type(keys)
		checkExit(t, s.cmd, 0)
	}
}

func TestLeavingInATransactionFails(t *testing.T) {
	s := withSongs.start(t)
	s.enter("BEGIN;")
	s.Type(ctrlD)
	s.Expect("error[transaction_invalid]")
	checkExit(t, s.cmd, 1)
}

func TestHelpNeedsNoSemicolon(t *testing.T) {
	s := launch{columns: 80}.start(t)
	s.Type("help indexes\r")
	s.Expect("Local (LSI)")
}

func TestCtrlCDropsTheInput(t *testing.T) {
	s := withSongs.start(t)
	s.enter("DROP TABLE songs")
	s.check("quit", "a statement is unfinished")
	s.Type(";" + ctrlC)
	s.Expect("^C\nkeyql> ")
	for _, keys := range []string{"DROP \t", "DROP \t\t", "DROP" + ctrlR + "x"} { // a menu, a choice in it, a search
		s.Type(keys + ctrlC)
		s.Expect("^C\nkeyql> ")
	}
	s.check("SELECT COUNT(*) FROM songs;", `{"count":0}`)
}

func TestCtrlCCancelsTheStatement(t *testing.T) {
	s := withSongs.start(t)
	// An import from a named pipe runs for as long as the test feeds it.
	path := filepath.Join(s.cmd.Dir, "endless.jsonl")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	s.Type(paste("IMPORT INTO songs FROM 'endless.jsonl' REPLACE;\nDROP TABLE songs;\n"))
	pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	s.Type(ctrlC)
	go func() {
		for {
			if _, err := pipe.WriteString(`{"id": 1}` + "\n"); err != nil {
				return
			}
		}
	}()
	s.Expect("error[cancelled]")
	s.Expect("keyql> ")
	s.check("SELECT COUNT(*) FROM songs;", `{"count":0}`)
}

func TestTerminationRunsNoHalfTypedLine(t *testing.T) {
	db := filepath.Join(t.TempDir(), "music.db")
	s := launch{args: []string{"--db", db, "-i", "-c", createSongs}}.start(t)
	s.Type("DROP TABLE songs;")
	s.Expect("songs;")
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	checkExit(t, s.cmd, 0)
	if output, err := exec.Command("keyql", "--db", db, "-c", "DESCRIBE songs").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestHistoryKeepsWholeStatementsAcrossRuns(t *testing.T) {
	file := filepath.Join(t.TempDir(), "history")
	keeping := withSongs
	keeping.env = []string{"KEYQL_HISTORY=" + file}
	s := keeping.start(t)
	for _, line := range []string{"REPLACE INTO songs -- why", "VALUES (1, 'a", "b');", "SELECT title", "FROM songs;"} {
		s.enter(line)
	}
	s.check(up+home+"EXPLAIN ", `"access":"scan"`)
	s.Type(ctrlD)
	checkExit(t, s.cmd, 0)
	want := `REPLACE INTO songs /* why */ VALUES (1, E'a\nb');` + "\nSELECT title FROM songs;\nEXPLAIN SELECT title FROM songs;\n"
	if got, err := os.ReadFile(file); err != nil || string(got) != want {
		t.Fatalf("got %v and:\n%s\nwant:\n%s", err, got, want)
	}

	s = keeping.start(t)
	s.enter(up + up + up)
	s.check(up+up+up, `{"title":"a\nb"}`)
	s.Type(ctrlR + paste("explain") + "\r")
	s.Expect(`"access":"scan"`)
}

func TestTabCompletes(t *testing.T) {
	s := withSongs.start(t)
	s.enter("INS\tINT\tso\t VALUES (1, 'Rain');")
	s.check("sel\tti\t fr\tso\t;", `{"title":"Rain"}`)
}

func TestPasteKeepsItsText(t *testing.T) {
	s := withSongs.start(t)
	long := strings.Repeat("x", 10_000)
	s.Type(
		paste(
			"INSERT INTO songs VALUES\r\t(1, 'so\ts'),\r\t(2, '" + long + "');\rSELECT title FROM songs ORDER BY id;\r",
		),
	)
	s.Expect(`{"title":"so\ts"}`)
	s.Expect(`{"title":"` + long + `"}`)
	if drawn := len(s.Raw()); drawn > 20*len(long) {
		t.Errorf("drawing the paste took %d bytes", drawn)
	}
}

func TestEditingKeysOnATerminalWithNoWidth(t *testing.T) {
	s := launch{args: withSongs.args, columns: 0}.start(t)
	s.check(del+"xCOUNT(*)\x00"+home+del+"SELECT "+end+" FROM song;"+left+"s", `{"count":0}`)
}

func TestTablesFitTheTerminal(t *testing.T) {
	fill := "INSERT INTO songs VALUES (1, '" + strings.Repeat("Mưa chiều ", 20) + "')"
	s := launch{args: []string{"-i", "-c", createSongs, "-c", fill}, columns: 60}.start(t)
	table := s.enter("SELECT * FROM songs;")
	for line := range strings.SplitSeq(table, "\n") {
		if len([]rune(line)) > 60 || !strings.Contains(table, "Mưa chiều") {
			t.Fatalf("got:\n%s", table)
		}
	}
}

func TestColor(t *testing.T) {
	style := regexp.MustCompile(`\x1b\[[0-9;]+m`)
	for setting, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		s := launch{env: []string{setting}}.start(t)
		s.enter("SHOW SETTINGS; SELECT 'oops';")
		if got := style.MatchString(s.Raw()); got != want {
			t.Errorf("with %s, colour is %v", setting, got)
		}
	}
}

func TestADoubtfulWriteAsksAndAPasteWaitsForTheAnswer(t *testing.T) {
	for answer, want := range map[string]string{"n": `{"id":1}`, "y": `{"id":2}`} {
		s := withSongs.start(t)
		s.enter("INSERT INTO songs VALUES (1, 'keep');")
		s.Type(paste("REPLACE INTO songs (id, Title) VALUES (2, 'b');\nDELETE FROM songs WHERE id = 1;"))
		s.Expect("names are case-sensitive. Replace anyway? [y/N] ")
		s.Type(answer + "\r")
		s.Expect("keyql> ")
		s.Type("\rSELECT id FROM songs; SELECT * FROM the_end;\r") // the last line of a paste waits for Enter
		if got := s.Expect("error[table_not_found]"); !strings.Contains(got, want) || strings.Count(got, "{") != 1 {
			t.Errorf("after %s, got:\n%s\nwant only %s", answer, got, want)
		}
	}
}
