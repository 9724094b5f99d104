// Demo is pkgpu's command line: batch modular exponentiation, RSA, DSA and elliptic curves on a
// GPU. With no arguments it gives a short tour. docs/command-line.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/alecthomas/kong"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

type cli struct {
	Device  string `default:"auto" placeholder:"auto|hardware|software|cpu|NAME|ID" help:"Where to run. A part of an adapter's name, such as swiftshader or llvmpipe, picks that adapter, and so does its ID."`
	Arith   string `default:"auto" enum:"auto,portable,wide" help:"The shaders' arithmetic: auto, portable or wide."`
	Method  string `default:"auto" help:"For modexp, RSA and DSA: serial, cios, cooperative, rns or rns-X-Y. For curves: ladder, ladder7, jacobian or window."`
	Isolate *bool  `negatable:"" help:"Run the GPU's driver in a helper process, and outlive its failures. That is the default, except for bench."`
	Offline bool   `help:"Never download anything."`

	PassphraseFile string           `placeholder:"FILE" help:"A file whose first line opens encrypted keys. Otherwise PKGPU_PASSPHRASE does, or the terminal asks."`
	Version        kong.VersionFlag `help:"Print the version."`

	Tour     tourCmd     `cmd:"" default:"1" help:"Show the adapter, then check and time modexp, RSA and P-224 beside Go (the default)."`
	Modexp   modexpCmd   `cmd:"" help:"Columns base, exp, mod; prints result."`
	Sign     signCmd     `cmd:"" help:"Columns key, hash, and one of text, msg, digest, file; prints sig. With --files, signs files and folders."`
	Verify   verifyCmd   `cmd:"" help:"The columns of sign, and sig, as in a manifest; prints valid."`
	Recover  recoverCmd  `cmd:"" help:"Columns sig, hash, curve, and a message; prints the signer's pub and address."`
	Pubkey   pubkeyCmd   `cmd:"" help:"Columns curve, d; prints pub."`
	Ecdh     ecdhCmd     `cmd:"" help:"Columns curve, d, peer; prints z."`
	Encrypt  encryptCmd  `cmd:"" help:"Columns key, hash, msg; prints ct (RSA-OAEP)."`
	Decrypt  decryptCmd  `cmd:"" help:"Columns key, hash, ct; prints msg."`
	Prime    primeCmd    `cmd:"" help:"Column n; prints prime. With --generate, prints random primes."`
	Keygen   keygenCmd   `cmd:"" help:"Write key files, or print many curve key pairs."`
	Devices  devicesCmd  `cmd:"" help:"List the adapters."`
	Setup    setupCmd    `cmd:"" help:"Download wgpu-native into the user's cache, and repair what is damaged there."`
	Selftest selftestCmd `cmd:"" help:"Check every kind of kernel on the adapter, and print a report."`
	Bench    benchCmd    `cmd:"" help:"Measure throughput and latency, beside Go and OpenSSL."`
	Shader   shaderCmd   `cmd:"" help:"Print a generated kernel."`
}

// session is what every command runs with.
type session struct {
	*cli
	ctx    context.Context
	stdin  io.Reader
	stdout *output
	stderr io.Writer
	dev    *device.Device

	changingFiles sync.Mutex // see changeFiles
	asking        sync.Mutex // for a passphrase
	notedNoGPU    sync.Once
	lastWords     sync.Once // see fail
}

// errSomeFailed ends a command that ran, but had rows or checks that failed.
var errSomeFailed = errors.New("some failed")

func (s *session) printf(format string, args ...any) { _, _ = fmt.Fprintf(s.stdout, format, args...) }

// notice prints a line on standard error.
func (s *session) notice(format string, args ...any) {
	_, _ = fmt.Fprintf(s.stderr, "demo: "+format+"\n", args...)
}

func main() {
	device.AllowIsolation()
	os.Exit(run(catchSignals(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// The exit statuses.
const (
	exitOK         = 0
	exitSomeFailed = 1 // a row failed or is not valid, or a check failed
	exitCannotRun  = 2 // the command could not run, or its output could not be written
)

// run runs the command that args name, and returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := &session{cli: new(cli), ctx: ctx, stdin: stdin, stdout: newOutput(stdout), stderr: stderr}
	return s.supervise(func() int { return s.execute(args) })
}

func (s *session) execute(args []string) int {
	printedHelp := false
	parser := kong.Must(s.cli,
		kong.Name("demo"),
		kong.Description("Batch public-key cryptography on any GPU."),
		kong.Vars{"version": version()},
		kong.KindMapper(reflect.String, kong.MapperFunc(takeBytesAsTheyAre)),
		kong.Writers(s.stdout.out, s.stderr),
		kong.Exit(func(int) { printedHelp = true }))
	parsed, err := parser.Parse(args)
	if printedHelp {
		return exitOK
	}
	if err != nil && strings.Contains(err.Error(), "-----BEGIN") { // the parser quotes what it takes for a flag
		err = command.ErrKeyItself
	}
	if err == nil {
		err = parallel.Catch(func() error { return parsed.Run(s) })
	}
	_ = s.dev.Close()

	if cause := context.Cause(s.ctx); cause != nil && !errors.Is(err, cause) {
		err = cause // the signal may have cut something short that gave no error, or another
	}
	ranToEnd := err == nil || errors.Is(err, errSomeFailed)
	if ranToEnd {
		s.stdout.flush()
	}
	if ranToEnd && s.stdout.err != nil {
		err = fmt.Errorf("cannot write the output: %w", s.stdout.err)
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errSomeFailed):
		return exitSomeFailed
	}
	return s.fail(err)
}

// takeBytesAsTheyAre reads a string argument. The parser's own way changes a path that is not UTF-8.
func takeBytesAsTheyAre(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(fmt.Sprint(token.Value))
	}
	return err
}

// version names the module's version, which has the commit if it was built from a clone.
func version() string {
	module := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok {
		module = build.Main.Version
	}
	return fmt.Sprintf("demo (pkgpu) %s, %s, %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// fail prints why the command ends, and returns the exit status. A command that is abandoned may
// come here as well as its supervisor, and only the first is heard.
func (s *session) fail(err error) int {
	s.lastWords.Do(func() { s.notice("%s", s.withAdvice(err)) })
	return exitCannotRun
}
