// Package platforms holds tests that give the kernels to the compilers of other platforms:
// Microsoft's FXC, and Mesa's compiler for AMD's GPUs. Nothing that they compile is run.
//
// .ci/compilers installs those compilers, names their folder in PKGPU_COMPILERS, and runs the
// tests. Without that variable they are skipped. docs/platforms.md has the method and the results.
package platforms
