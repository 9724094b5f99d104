package testenv

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/pkgpu/pkgpu/"

// layers lists the folders from the top down, as docs/architecture.md does.
var layers = [][]string{
	{"internal/testenv", "internal/platforms", "testvectors", "cmd", "docs"},
	{"internal/cli"},
	{"rsa", "dsa", "field", "curve"},
	{"internal/call"},
	{"device"},
	{"internal/arith"},
	{"internal/run"},
	{"internal/gpu"},
	{"internal/host"},
	{"wgsl"},
}

func layerOf(t *testing.T, path string) int {
	layer := slices.IndexFunc(layers, func(folders []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", module+folder+"/") })
	})
	require.GreaterOrEqual(t, layer, 0, "%s is in no layer", path)
	return layer
}

func goTool(t *testing.T, args ...string) string {
	command := exec.CommandContext(t.Context(), Tool(t, "go"), args...)
	command.Dir = Path(t)
	output, err := command.Output()
	require.NoError(t, err)
	return string(output)
}

func TestImportsGoOnlyDown(t *testing.T) {
	checked := 0
	list := func() string { return goTool(t, "list", "-e", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") }
	here := list()
	t.Setenv("GOOS", "js")
	t.Setenv("GOARCH", "wasm")
	for line := range strings.Lines(here + list()) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) {
				assert.LessOrEqual(t, layerOf(t, paths[0]), layerOf(t, imported), "%s imports %s", paths[0], imported)
				checked++
			}
		}
	}
	assert.Greater(t, checked, 100)
}

func TestDocumentationShowsNoInternalName(t *testing.T) {
	names := strings.Fields(goTool(t, "list", "-f", "{{.Name}}", "./internal/..."))
	internal := regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)\.[A-Z]\w*|internal/`)
	require.Regexp(t, internal, "type Batch batch.Batch")
	for _, public := range []string{"device", "field", "rsa", "curve", "curve/ed25519", "curve/schnorr", "curve/x25519", "dsa", "wgsl"} {
		assert.Empty(t, internal.FindAllString(goTool(t, "doc", "-all", "./"+public), -1), public)
	}
}
