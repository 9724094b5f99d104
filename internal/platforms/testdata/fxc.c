// fxc DLL FILE compiles the HLSL in FILE with the FXC in DLL, as wgpu asks for a compute shader.
// It prints the CPU seconds that this took, then FXC's messages, and then the shader's assembly.
// It exits with 1 if FXC rejects the shader, and with 2 if it could not ask.

#define COBJMACROS
#include <windows.h>
#include <d3dcompiler.h>
#include <stdio.h>

typedef HRESULT(WINAPI *Compile)(const WCHAR *file, const D3D_SHADER_MACRO *macros, ID3DInclude *include,
    const char *entry, const char *target, UINT flags, UINT effect_flags, ID3DBlob **code, ID3DBlob **messages);

static double seconds(FILETIME t) {
    return (t.dwHighDateTime * 4294967296.0 + t.dwLowDateTime) / 1e7;
}

static double cpu_seconds(void) {
    FILETIME created, ended, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
    return seconds(kernel) + seconds(user);
}

static void print(ID3DBlob *text) {
    if (text) {
        printf("%.*s\n", (int)ID3D10Blob_GetBufferSize(text), (const char *)ID3D10Blob_GetBufferPointer(text));
    }
}

int wmain(int count, WCHAR **arguments) {
    HMODULE library = count == 3 ? LoadLibraryW(arguments[1]) : NULL;
    if (!library) {
        fprintf(stderr, "usage: fxc DLL FILE (error %lu)\n", GetLastError());
        return 2;
    }
    Compile compile = (Compile)(void *)GetProcAddress(library, "D3DCompileFromFile");
    pD3DDisassemble disassemble = (pD3DDisassemble)(void *)GetProcAddress(library, "D3DDisassemble");
    if (!compile || !disassemble) {
        fprintf(stderr, "%ls is not FXC\n", arguments[1]);
        return 2;
    }

    ID3DBlob *code = NULL, *messages = NULL, *assembly = NULL;
    double start = cpu_seconds();
    HRESULT result = compile(arguments[2], NULL, NULL, "main", "cs_5_1", D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &messages);
    printf("%.2f\n", cpu_seconds() - start);
    print(messages);
    if (FAILED(result)) {
        return 1;
    }
    disassemble(ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code), 0, NULL, &assembly);
    print(assembly);
    return 0;
}
