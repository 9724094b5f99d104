package main

import (
	"bufio"
	"bytes"
	"crypto/fips140"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestMain(m *testing.M) {
	device.AllowIsolation()
	m.Run()
}

type result struct {
	status         int
	stdout, stderr string
}

func demo(t *testing.T, input string, args ...string) result {
	var stdout, stderr bytes.Buffer
	if !slices.Contains(args, "--device") {
		args = append(args, "--device", "cpu")
	}
	return result{run(t.Context(), args, strings.NewReader(input), &stdout, &stderr), stdout.String(), stderr.String()}
}

func onAdapter(t *testing.T, args ...string) []string {
	info := testenv.Adapter(t).Info()
	return append(args, "--device", info.Name, "--arith", string(info.Arithmetic))
}

func (r result) rows(t *testing.T) (rows []map[string]any) {
	for line := range strings.Lines(r.stdout) {
		var row map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &row), line)
		rows = append(rows, row)
	}
	return rows
}

// one returns a hex member of the only row of a command that has succeeded.
func (r result) one(t *testing.T, name string) []byte {
	require.Zero(t, r.status, r)
	data, err := hex.DecodeString(r.rows(t)[0][name].(string))
	require.NoError(t, err)
	return data
}

func keyPath(t *testing.T, name string) string {
	return testenv.Path(t, "testvectors", "keys", name+".pem")
}

func openssl(t *testing.T, input []byte, args ...string) []byte {
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "openssl"), args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%v: %s", args, &stderr)
	return output
}

func file(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestKnownAnswers(t *testing.T) {
	t.Chdir(testenv.Path(t, "testvectors"))
	for line, name := range map[string]string{"modexp": "result", "pubkey": "pub", "ecdh": "z", "sign --deterministic": "sig", "recover": "pub", "prime": "prime"} {
		args := strings.Fields(line)
		args = append(args, args[0]+".jsonl")
		runs := [][]string{slices.Clone(args), onAdapter(t, args...)}
		if (line == "recover" || line == "prime") && !testenv.Full(testenv.Adapter(t)) { // their packages run these on every adapter
			runs = runs[:1]
		}
		for _, args := range runs {
			r := demo(t, "", args...)
			require.Zero(t, r.status, r)
			require.Greater(t, len(r.rows(t)), 5)
			for _, row := range r.rows(t) {
				assert.Equal(t, row["id"], row[name], args)
			}
		}
	}
}

func TestSignaturesAgreeWithOpenSSL(t *testing.T) {
	for _, name := range []string{"rsa-2048", "rsa-1024 --pss", "dsa-1024", "p224", "p256", "p384", "p521", "secp256k1"} {
		flags := strings.Fields(name)
		key, options := keyPath(t, flags[0]), []string{"dgst", "-sha384"}
		flags = append(flags[1:], "--hash", "SHA-384")
		if strings.Contains(name, "pss") {
			options = append(options, "-sigopt", "rsa_padding_mode:pss")
		}
		if testenv.Full(testenv.Adapter(t)) || strings.Contains(name, "1024") {
			flags = onAdapter(t, flags...)
		}
		sig := demo(t, "héllo\r\n", slices.Concat([]string{"sign", "--lines", "--key", key}, flags)...).one(t, "sig")
		openssl(t, []byte("héllo"), append(slices.Clone(options), "-prverify", key, "-signature", file(t, sig))...)

		sig = openssl(t, []byte("héllo"), append(options, "-sign", key)...)
		r := demo(t, fmt.Sprintf("text,sig\nhéllo,%[1]x\nhello,%[1]x\n", sig), append([]string{"verify", "--key", key}, flags...)...)
		assert.Equal(t, "{\"valid\":true}\n{\"valid\":false}\n", r.stdout, name)
		assert.Equal(t, 1, r.status)
	}
}

func TestEveryKeyFormat(t *testing.T) {
	for _, name := range []string{"rsa-1024", "dsa-1024", "p224", "p256", "p384", "p521", "secp256k1"} {
		key := keyPath(t, name)
		convert := func(args ...string) string { return file(t, openssl(t, nil, append(args, "-in", key)...)) }
		sign := func(key string) result { return demo(t, "x", "sign", "--lines", "--deterministic", "--key", key) }
		want := sign(key).one(t, "sig")
		for _, private := range []string{convert("pkey", "-traditional"), convert("pkey", "-outform", "DER"), convert("pkey", "-text"), convert("pkcs8", "-topk8", "-nocrypt", "-outform", "DER")} {
			assert.Equal(t, want, sign(private).one(t, "sig"), name)
		}
		certificate := openssl(t, nil, "req", "-x509", "-subj", "/CN=test", "-key", key)
		publics := []string{convert("pkey", "-pubout"), convert("pkey", "-pubout", "-outform", "DER"), file(t, certificate), file(t, openssl(t, certificate, "x509", "-outform", "DER"))}
		if name == "rsa-1024" {
			publics = append(publics, convert("rsa", "-RSAPublicKey_out"))
		} else if name != "dsa-1024" {
			publics = append(publics, convert("ec", "-pubout", "-conv_form", "compressed"))
		}
		for _, public := range publics {
			assert.Zero(t, demo(t, fmt.Sprintf(`{"msg":"78","sig":"%x"}`, want), "verify", "--key", public).status, name)
			assert.Contains(t, sign(public).stderr, "needs a private one")
		}
		for _, form := range [][]string{{"pkey", "-aes128"}, {"pkey", "-aes128", "-traditional"}, {"pkcs8", "-topk8", "-outform", "DER"}} {
			assert.Contains(t, sign(convert(append(form, "-passout", "pass:test")...)).stderr, "encrypted")
		}
	}
}

func TestKeygenAndECDHAgreeWithOpenSSL(t *testing.T) {
	for _, name := range []string{"p224", "p256", "p384", "p521", "secp256k1"} {
		pair := demo(t, "", "keygen", "--curve", name)
		theirs := openssl(t, nil, "pkey", "-pubout", "-outform", "DER", "-in", keyPath(t, name))
		cut := len(theirs) - len(pair.one(t, "pub"))
		ours := file(t, slices.Concat(theirs[:cut], pair.one(t, "pub")))
		want := openssl(t, nil, "pkeyutl", "-derive", "-inkey", keyPath(t, name), "-peerform", "DER", "-peerkey", ours)
		assert.Equal(t, want, demo(t, fmt.Sprintf("D\tPeer\n%x\t%x", pair.one(t, "d"), theirs[cut:]), "ecdh", "--curve", name).one(t, "z"))
	}
	for _, kind := range []string{"--curve=secp256k1", "--rsa=1024"} {
		path := filepath.Join(t.TempDir(), "key.pem")
		require.Zero(t, demo(t, "", "keygen", kind, "--out", path, "--pub", path+".pub").status)
		public, _ := os.ReadFile(path + ".pub")
		info, _ := os.Stat(path)
		assert.Equal(t, os.FileMode(0o600), info.Mode())
		assert.Contains(t, demo(t, "", "keygen", kind, "--out", path).stderr, "never written over")
		assert.Equal(t, public, openssl(t, nil, "pkey", "-pubout", "-in", path))
		openssl(t, nil, "pkey", "-check", "-noout", "-in", path)
	}
}

func TestEncryptionAgreesWithOpenSSL(t *testing.T) {
	key := keyPath(t, "rsa-1024")
	oaep := []string{"pkeyutl", "-inkey", key, "-pkeyopt", "rsa_padding_mode:oaep", "-pkeyopt", "rsa_oaep_md:sha256"}
	ct := demo(t, `{"msg":"00ff"}`, "encrypt", "--key", key).one(t, "ct")
	assert.Equal(t, []byte{0, 255}, openssl(t, ct, append(oaep, "-decrypt")...))
	ct = openssl(t, []byte("hi"), append(oaep, "-encrypt")...)
	assert.Equal(t, "hi", string(demo(t, fmt.Sprintf("ct\n%x", ct), "decrypt", "--key", key).one(t, "msg")))
	block := demo(t, fmt.Sprintf("ct\n%x", ct), "decrypt", "--raw", "--key", key).one(t, "msg")
	assert.Equal(t, ct, demo(t, fmt.Sprintf("msg\n%x", block), "encrypt", "--raw", "--key", key).one(t, "ct"))
}

func TestBadRowsFailAlone(t *testing.T) {
	r := demo(t, "id;base;mod\na;2;0x00:0b\nb;1.2E+15;\nc;;\nd;2;0\ne;3;\n", "modexp", "--exp", "4", "--mod", "7")
	assert.Equal(t, 1, r.status)
	assert.Equal(t, `{"id":"a","result":"05"}
{"id":"b","error":"line 3: base is a decimal number like 1.2E+15, so a spreadsheet has rounded it; format the column as text and enter the hex again"}
{"id":"c","error":"line 4: the row has no base"}
{"id":"d","error":"line 5: the modulus is zero"}
{"id":"e","result":"04"}
`, r.stdout)

	key := keyPath(t, "p256")
	input, _ := json.Marshal(map[string]string{"file": file(t, []byte("x")), "key": key})
	rows := demo(t, `{"text":"x","msg":"78"}
{"text":"x","key":"other.pem"}
{"text":"x","hash":"md5"}
{"digest":"00"}
{"file":"missing"}
{"id":7}
{"text":"x"}
`+string(input), "sign", "--deterministic", "--key", key).rows(t)
	for i, cause := range []string{"both text and msg", "another key", "unknown hash", "digest has 1 bytes", "missing", "has no text"} {
		assert.Contains(t, rows[i]["error"], cause)
	}
	assert.NotEmpty(t, rows[6]["sig"])
	assert.Equal(t, rows[6], rows[7])
}

func TestCommandsThatCannotRun(t *testing.T) {
	_, notFound := os.Open("missing.csv") // in the system's words
	for cause, args := range map[string][]string{
		"unknown flag": {"sign", "--nope"}, notFound.Error(): {"modexp", "missing.csv"}, "needs --key": {"sign", "--lines"}, "--mod is not hex": {"modexp", "--mod", "xyz"},
		"unknown curve": {"pubkey", "--curve", "P-192"}, "unknown method": {"modexp", "--method", "fast"}, "cannot do this command": {"ecdh", "--method", "rns"},
		"--pss is for RSA": {"sign", "--pss", "--key", keyPath(t, "p224")}, "unknown operation": {"bench", "--op", "rsa-sign"},
	} {
		r := demo(t, "", args...)
		assert.Equal(t, 2, r.status, cause)
		assert.Contains(t, r.stderr, cause)
	}
	t.Setenv("PKGPU_WGPU_LIBRARY", filepath.Join(t.TempDir(), "missing.so"))
	assert.Contains(t, demo(t, "", "modexp", "--device", "hardware").stderr, "set PKGPU_WGPU_LIBRARY")
	r := demo(t, "base,exp,mod\n2,3,5", "modexp", "--device", "auto")
	assert.Equal(t, []byte{3}, r.one(t, "result"))
	assert.Equal(t, result{stdout: itsResult}, demo(t, aPower, "modexp", "--device", "auto"), "so little work looks for no GPU")
	muchWork := "base,exp,mod\n" + strings.Repeat("02,"+strings.Repeat("ab", 256)+","+strings.Repeat("cd", 256)+"\n", 200*runtime.GOMAXPROCS(0))
	assert.Contains(t, demo(t, muchWork, "modexp", "--device", "auto").stderr, "running on the CPU")
}

func TestAKeyWithAnotherKeysPointIsRefused(t *testing.T) {
	const pointSize = 65 // of P-256, at the end of each form
	other := demo(t, "", "keygen", "--curve=p256").one(t, "pub")
	for _, form := range [][]string{{"ec"}, {"pkcs8", "-topk8", "-nocrypt"}} {
		der := openssl(t, nil, append(form, "-outform", "DER", "-in", keyPath(t, "p256"))...)
		copy(der[len(der)-pointSize:], other)
		r := demo(t, "x", "sign", "--lines", "--key", file(t, der))
		assert.Equal(t, 2, r.status)
		assert.Contains(t, r.stderr, "point does not belong to its private scalar")
	}
}

func TestAKeyInPlaceOfItsPathIsNotRepeated(t *testing.T) {
	key, err := os.ReadFile(keyPath(t, "p256"))
	require.NoError(t, err)
	row, err := json.Marshal(map[string]string{"text": "x", "key": string(key)})
	require.NoError(t, err)
	for _, args := range [][]string{{"--key=" + string(key)}, {"--key", string(key)}, {"--key", base64.StdEncoding.EncodeToString(key)}, {"--key", "0x" + strings.Repeat("5e", 32)}} {
		assert.Equal(t, result{2, "", "demo: --key takes the path of a key file, not the key itself\n"}, demo(t, "", append([]string{"sign"}, args...)...))
	}
	assert.Equal(t, "line 1: the column key takes the path of a key file, not the key itself", demo(t, string(row), "sign").rows(t)[0]["error"])
}

// Go reads the FIPS 140 mode when a process starts, so this test starts itself again.
func TestAHashThatFIPSModeForbidsIsAnError(t *testing.T) {
	if !fips140.Enforced() {
		executable, err := os.Executable()
		require.NoError(t, err)
		require.NotContains(t, os.Getenv("GODEBUG"), "fips140=only", "the mode did not take effect")
		cmd := exec.CommandContext(t.Context(), executable, "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "GODEBUG=fips140=only")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Contains(t, string(output), "--- PASS: "+t.Name())
		return
	}
	const cause = "SHA-1 is not allowed in FIPS 140-only mode"
	const count = 2000 // enough for several goroutines
	key := keyPath(t, "rsa-2048")
	r := demo(t, strings.Repeat("x\n", count), "sign", "--lines", "--hash=SHA-1", "--key", key)
	assert.Equal(t, 1, r.status)
	assert.Equal(t, count, strings.Count(r.stdout, cause))

	answers := demo(t, "file,hash\n"+file(t, nil)+",SHA-1\n"+file(t, nil)+",SHA-256", "sign", "--key", key).rows(t)
	require.Len(t, answers, 2)
	assert.Contains(t, answers[0]["error"], cause)
	assert.NotEmpty(t, answers[1]["sig"])

	r = demo(t, "x", "encrypt", "--lines", "--hash=SHA-1", "--key", key)
	assert.Equal(t, 2, r.status)
	assert.Contains(t, r.stderr, cause)
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestLostOutputIsAnError(t *testing.T) {
	for _, err := range []error{syscall.ENOSPC, syscall.EPIPE} {
		for _, args := range [][]string{{"modexp", "--exp=1", "--mod=3"}, {"keygen"}, {"shader"}} {
			var stderr bytes.Buffer
			assert.Equal(t, 2, run(t.Context(), append(args, "--device=cpu"), strings.NewReader("base\n1"), failingWriter{err}, &stderr))
			assert.Contains(t, stderr.String(), err.Error())
		}
	}
}

func TestRowsAreAnsweredAsTheyArriveAndInOrder(t *testing.T) {
	stdin, feed := io.Pipe()
	answers, stdout := io.Pipe()
	go func() {
		status := run(t.Context(), []string{"modexp", "--device=cpu", "--exp=1", "--mod=ffffffff"}, stdin, stdout, io.Discard)
		_ = stdout.CloseWithError(fmt.Errorf("status %d", status))
	}()
	const count = 150_000 // more than two blocks
	lines := bufio.NewScanner(answers)
	_, err := io.WriteString(feed, "base\n0\n")
	require.NoError(t, err)
	for i := 0; lines.Scan(); i++ {
		require.Equal(t, fmt.Sprintf(`{"result":"%08x"}`, i), lines.Text())
		if i == 0 {
			go func() {
				w := bufio.NewWriter(feed)
				for k := 1; k < count; k++ {
					_, _ = fmt.Fprintf(w, "%x\n", k)
				}
				_ = errors.Join(w.Flush(), feed.Close())
			}()
		}
	}
	assert.EqualError(t, lines.Err(), "status 0")
}

func TestBenchNamesWhatRan(t *testing.T) {
	dir := t.TempDir()
	r := demo(t, "", onAdapter(t, "bench", "--json", "--op=modexp-256", "--batch=1,2,8", "--time=10ms", "--plot", dir)...)
	require.Zero(t, r.status, r)
	rows := r.rows(t)
	require.Len(t, rows, 4)
	assert.Equal(t, testenv.Adapter(t).Info().Name, rows[0]["device"])
	assert.NotEqual(t, "auto", rows[0]["method"])
	assert.InEpsilon(t, 8000/rows[2]["latency_ms"].(float64), rows[2]["ops_per_s"], 1e-6)
	assert.Positive(t, rows[2]["kernel_ops_per_s"])
	assert.Equal(t, "go", rows[3]["method"])
	assert.FileExists(t, filepath.Join(dir, "modexp-256-latency.svg"))
}

func TestBenchMixesCalls(t *testing.T) {
	r := demo(t, "", onAdapter(t, "bench", "--mixed", "--json", "--op=modadd-256,modmul-256", "--batch=40", "--time=20ms", "--profile")...)
	require.Zero(t, r.status, r)
	assert.Contains(t, r.stderr, "--profile do nothing")
	rows := r.rows(t)
	require.Len(t, rows, 2)
	assert.Equal(t, []any{"mixed", "modadd-256 beside bulk"}, []any{rows[0]["load"], rows[1]["load"]})
	for _, row := range rows {
		assert.Positive(t, row["calls"])
		assert.Positive(t, row["small"].(map[string]any)["p99_ms"])
	}
}

func TestTheTimingTestSaysThatItTakesNoOperations(t *testing.T) {
	r := demo(t, "", "--device=cpu", "bench", "--timing=50", "--op=p256-sign")
	assert.Contains(t, r.stderr, "--op and --batch do nothing")
}

func TestTourSelftestAndShader(t *testing.T) {
	assert.Equal(t, 4, strings.Count(demo(t, "", "--offline").stdout, "checked against Go"))
	args := onAdapter(t, "selftest")
	if testenv.Target(t).Software && !testenv.Full(testenv.Adapter(t)) {
		args = append(args, "--method=cios")
	}
	r := demo(t, "", args...)
	assert.Regexp(t, `[1-9]\d* passed, 0 failed`, r.stdout)
	if target := testenv.Target(t); target.Float64 && !target.Software {
		assert.Contains(t, r.stdout, "f64-1x28x37", "the report covers the variants that wait for timings")
	}
	assert.Contains(t, demo(t, "", "shader", "--op=p224-ecdh", "--method=ladder").stdout, "fn differential_add")
}
