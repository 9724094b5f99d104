package wgpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
)

func compileC(t *testing.T, source string, args ...string) {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("this test needs a C compiler")
	}
	path := filepath.Join(t.TempDir(), "test.c")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
	output, err := exec.CommandContext(t.Context(), "cc", append(args, path)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestABIMatchesTheHeaders(t *testing.T) {
	headers := setup.Headers()
	if headers == "" {
		require.Empty(t, os.Getenv("PKGPU_TEST_STRICT"), "wgpu-native's headers are missing")
		t.Skip("wgpu-native's headers are missing; run `demo setup`")
	}
	source := "#include <stddef.h>\n#include \"wgpu.h\"\n"
	equal := func(expression string, value any) {
		source += fmt.Sprintf("_Static_assert(%s == %d, %q);\n", expression, value, expression)
	}
	layout := func(name string, goType reflect.Type) {
		equal("sizeof("+name+")", goType.Size())
		for field := range goType.Fields() {
			if field.Name == "_" {
				continue
			}
			member := strings.Replace(field.Name, "kind", "type", 1)
			equal(fmt.Sprintf("offsetof(%s, %s)", name, member), field.Offset)
			equal(fmt.Sprintf("sizeof(((%s*)0)->%s)", name, member), field.Type.Size())
		}
	}
	for _, v := range []any{stringView{}, chainedStruct{}, instanceExtras{}, instanceCapabilities{}, instanceDescriptor{}, adapterInfo{}, queueDescriptor{},
		uncapturedErrorCallbackInfo{}, deviceDescriptor{}, bufferDescriptor{}, shaderSourceWGSL{}, shaderModuleDescriptor{}, programmableStageDescriptor{},
		computePipelineDescriptor{}, bufferBindingLayout{}, bindGroupLayoutEntry{}, bindGroupLayoutDescriptor{}, pipelineLayoutDescriptor{}, bindGroupEntry{}, bindGroupDescriptor{}} {
		name := reflect.TypeOf(v).Name()
		layout("WGPU"+strings.ToUpper(name[:1])+name[1:], reflect.TypeOf(v))
	}
	layout("WGPUStringView", reflect.TypeFor[foreignView]())
	for _, kind := range []string{"RequestDevice", "DeviceLost", "BufferMap", "QueueWorkDone"} {
		layout("WGPU"+kind+"CallbackInfo", reflect.TypeFor[callbackInfo]())
	}
	for name, value := range map[string]int{
		"SType_ShaderSourceWGSL": sTypeShaderSourceWGSL, "SType_InstanceExtras": sTypeInstanceExtras,
		"BackendType_D3D12": backendD3D12, "BackendType_Metal": backendMetal, "BackendType_Vulkan": backendVulkan,
		"Dx12Compiler_Fxc": compilerFXC, "Dx12Compiler_Dxc": compilerDXC, "DxcMaxShaderModel_V6_6": shaderModel66,
		"AdapterType_IntegratedGPU": adapterIntegrated, "AdapterType_CPU": adapterCPU,
		"NativeFeature_ShaderF64": featureF64, "NativeFeature_Subgroup": featureSubgroup, "NativeFeature_ShaderInt64": featureInt64,
		"BufferBindingType_Uniform": bindingUniform, "BufferBindingType_Storage": bindingStorage, "BufferBindingType_ReadOnlyStorage": bindingReadOnly,
		"CallbackMode_AllowSpontaneous": callbackSpontaneous, "MapAsyncStatus_Success": statusSuccess, "QueueWorkDoneStatus_Success": statusSuccess,
	} {
		equal("WGPU"+name, value)
	}
	for function := range reflect.TypeFor[Library]().Fields() {
		source += fmt.Sprintf("void *has%[1]s = wgpu%[1]s;\n", function.Name)
	}
	compileC(t, source, "-fsyntax-only", "-I", headers)
}

func TestOtherLibrariesAreRefusedByName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are built as Unix libraries")
	}
	v27 := "void wgpuGetInstanceCapabilities(){} void wgpuQueueGetTimestampPeriod(){}"
	version := func(v int) string { return fmt.Sprintf("unsigned wgpuGetVersion(){return %d;}", v) }
	v28 := version(28<<24) + v27
	for function := range reflect.TypeFor[Library]().Fields() {
		if function.Name != "GetVersion" {
			v28 += "void wgpu" + function.Name + "(){}"
		}
	}
	for cause, source := range map[string]string{
		"is not wgpu-native": "int other;", "v29 or later": version(0) + "void wgpuGetInstanceFeatures(){}",
		"older than v27": version(0), "lacks the function": version(0) + v27, "v28.0.0.0, not v27": v28,
	} {
		path := filepath.Join(t.TempDir(), "library.so")
		compileC(t, source, "-shared", "-fPIC", "-o", path)
		_, err := Load(path)
		assert.ErrorContains(t, err, cause)
	}
}

// Rust gives an empty string the address 1. Go's runtime aborts if it meets that in a pointer
// while it moves a stack.
func TestEmptyMessagesSurviveStackMoves(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test passes the message in two registers")
	}
	var messages []string
	var receive func(message string, depth int)
	receive = func(message string, depth int) {
		if depth > 0 {
			receive(message, depth-1)
		} else {
			messages = append(messages, message)
		}
	}
	_, _, _ = purego.SyscallN(messageSecond(func(_ uintptr, m string, _ uintptr) { receive(m, 10_000) }), 0, 1, 0, 0, 0)
	_, _, _ = purego.SyscallN(messageThird(func(_, _ uintptr, m string, _ uintptr) { receive(m, 100_000) }), 0, 0, 1, 0, 0, 0)
	assert.Equal(t, []string{"", ""}, messages)
}
