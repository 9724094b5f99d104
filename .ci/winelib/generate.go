// Generate writes the sources of a wgpu_native.dll for Wine, which passes each call that the
// binding makes on to the Linux library. The prototypes are those of the real headers, so the C
// compiler, and not the binding, decides how Windows passes each argument.
//
//	go run generate.go HEADERS OUTPUT
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu/native/wgpu"
)

// versionMarks are the exports by which the binding knows v27. It never calls them.
var versionMarks = []string{"GetInstanceCapabilities", "QueueGetTimestampPeriod"}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: go run generate.go HEADERS OUTPUT")
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generate(headers, output string) error {
	standard, errStandard := os.ReadFile(filepath.Join(headers, "webgpu.h"))
	native, errNative := os.ReadFile(filepath.Join(headers, "wgpu.h"))
	if err := errors.Join(errStandard, errNative); err != nil {
		return err
	}
	declarations := string(standard) + string(native)

	source, exports := "#include \"callbacks.h\"\n", ""
	for member := range reflect.TypeFor[wgpu.Library]().Fields() {
		if member.Type.Kind() != reflect.Func {
			continue
		}
		definition, err := forwarder(declarations, member.Name)
		if err != nil {
			return err
		}
		source += definition
		exports += fmt.Sprintf("@ stdcall wgpu%[1]s() forward%[1]s\n", member.Name)
	}
	for _, name := range versionMarks {
		if !strings.Contains(exports, "wgpu"+name+"(") {
			exports += "@ stub wgpu" + name + "\n"
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(output, "forwarders.c"), []byte(source), 0o600),
		os.WriteFile(filepath.Join(output, "wgpu_native.spec"), []byte(exports), 0o600))
}

// parameter matches one C parameter. Its groups are the type, without qualifiers, and the name.
var parameter = regexp.MustCompile(`(\w+)(?: const| |\*)*[ *](\w+)(?:,|$)`)

// forwarder returns a C function with Windows's calling convention that calls "wgpu" + name.
func forwarder(declarations, name string) (string, error) {
	prototype := regexp.MustCompile(`(?m)^(?:WGPU_EXPORT )?(\w[\w *]*)wgpu` + name + `\(([^)]*)\)`).FindStringSubmatch(declarations)
	if prototype == nil {
		return "", fmt.Errorf("the headers do not declare wgpu%s", name)
	}
	result, parameters := prototype[1], prototype[2]
	var arguments []string
	for _, p := range parameter.FindAllStringSubmatch(parameters, -1) {
		kind, argument := p[1], p[2]
		if strings.Contains(kind, "Callback") || kind == "WGPUDeviceDescriptor" {
			argument = fmt.Sprintf("adapt%s(%s)", kind, argument) // from callbacks.h
		}
		arguments = append(arguments, argument)
	}
	return fmt.Sprintf("\nWINDOWS %sforward%s(%s) {\n\treturn wgpu%[2]s(%[4]s);\n}\n", result, name, parameters, strings.Join(arguments, ", ")), nil
}
