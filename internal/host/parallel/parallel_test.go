package parallel

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	const workers = 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	var started sync.WaitGroup
	started.Add(workers)
	assert.PanicsWithValue(t, "cause", func() {
		Each(workers, 1, func(int) {
			started.Done()
			started.Wait() // so that each is on a goroutine of its own
			panic("cause")
		})
	})
}

func TestAPanicSettlesAPromise(t *testing.T) {
	assert.ErrorContains(t, Go(func() error { panic("cause") }).Wait(t.Context()), "cause")
}

func TestOnlyThisPackageStartsTheLibrarysGoroutines(t *testing.T) {
	module, files := os.DirFS(filepath.Join("..", "..", "..")), 0
	require.NoError(t, fs.WalkDir(module, ".", func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{"cmd", "internal/cli", "internal/host/parallel"}, path) {
			return fs.SkipDir
		}
		if err != nil || strings.HasPrefix(path, ".") || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(module, path)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), path, source, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			assert.False(t, startsGoroutine(node), path)
		}
		files++
		return nil
	}))
	assert.Greater(t, files, 50)
}

// startsGoroutine is true of a go statement, and of any function or method Go but this package's.
func startsGoroutine(node ast.Node) bool {
	if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel.Name == "Go" {
		owner, named := selector.X.(*ast.Ident)
		return !named || owner.Name != "parallel"
	}
	_, isGo := node.(*ast.GoStmt)
	return isGo
}
