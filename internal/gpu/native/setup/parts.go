package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Each part has a folder of its own in the cache, which appears whole or not at all.
const (
	partLibrary     = "wgpu-native-" + Version
	partLoader      = "vulkan-loader"
	partSwiftShader = "swiftshader"
	partLavapipe    = "lavapipe"

	loaderName      = "libvulkan.so.1"
	lavapipeName    = "libvulkan_lvp.so"
	swiftShaderName = "libvk_swiftshader.so"
	manifestName    = "icd.json"
)

// A part is something that Install adds to the cache.
type part struct {
	folder string
	entry  string // the file that is handed out: a library, or the manifest that names one
	system string // if the system has a library of this name, the folder may be empty
}

var (
	library     = part{folder: partLibrary, entry: libraryName()}
	loader      = part{folder: partLoader, entry: loaderName, system: loaderName}
	swiftShader = part{folder: partSwiftShader, entry: manifestName}
	lavapipe    = part{folder: partLavapipe, entry: manifestName, system: lavapipeName}
)

// errAbsent says that a part has no folder in the cache.
var errAbsent = errors.New("it is not installed")

// locate returns the path of the part's entry, if all that would be loaded through it is private
// and whole. It returns "" and no error if the system's copy serves. Loading and installing both
// go by it, so Install repairs exactly what would not be loaded.
func (p part) locate(cache string) (string, error) {
	dir := filepath.Join(cache, p.folder)
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return "", errAbsent
	}
	if p.system != "" && systemHas(p.system) {
		if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
			return "", nil
		}
	}
	name := filepath.Join(p.folder, p.entry)
	if p.entry == manifestName {
		var err error
		if name, err = driverOf(cache, name); err != nil {
			return "", err
		}
	}
	check := libraryCheck{cache: cache, records: condaRecords(dir), seen: map[string]bool{}}
	if err := check.run(name); err != nil {
		return "", err
	}
	return checkedAgainstSum(filepath.Join(dir, p.entry))
}

// manifest is the file by which the Vulkan loader finds a driver.
type manifest struct {
	Format string `json:"file_format_version"`
	ICD    struct {
		Library string `json:"library_path"`
		API     string `json:"api_version"`
	}
}

// writeManifest writes the manifest of a driver, whose path is relative to dir.
func writeManifest(dir, driver string) error {
	m := manifest{Format: "1.0.0"}
	m.ICD.Library, m.ICD.API = "./"+driver, "1.3.0"
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestName), data, 0o600)
}

// driverOf returns the library that a manifest names. Both names are relative to the cache.
func driverOf(cache, name string) (string, error) {
	path, err := privateFile(cache, name)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var m manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return "", damaged(path, err)
	}
	// The loader would search the system's folders for a bare name.
	driver, relative := strings.CutPrefix(m.ICD.Library, "./")
	if !relative || !filepath.IsLocal(driver) {
		return "", damaged(path, fmt.Errorf("its driver %q is not in its folder", m.ICD.Library))
	}
	return filepath.Join(filepath.Dir(name), driver), nil
}

// libraryCheck checks a library in the cache, and those that it loads from its own folder, as
// conda-forge's lavapipe does LLVM.
type libraryCheck struct {
	cache   string
	records []byte // from condaRecords
	seen    map[string]bool
}

func (c libraryCheck) run(name string) error {
	if c.seen[name] {
		return nil
	}
	c.seen[name] = true
	path, err := privateFile(c.cache, name)
	if err != nil {
		return err
	}
	if err := checkWhole(path); err != nil {
		return err
	}
	needs, err := imports(path)
	if err != nil {
		return damaged(path, err)
	}
	for _, need := range needs {
		beside := filepath.Join(filepath.Dir(name), filepath.Base(need))
		_, err := os.Lstat(filepath.Join(c.cache, beside))
		if err != nil && !bytes.Contains(c.records, []byte(`"lib/`+need+`"`)) {
			continue // the system's
		}
		if err := c.run(beside); err != nil {
			return err
		}
	}
	return nil
}

// condaRecords returns conda's lists of the files that it put into a part, as JSON. They tell a
// library that was lost from one that the system provides.
func condaRecords(dir string) (records []byte) {
	dir = filepath.Join(dir, "env", "conda-meta")
	entries, _ := os.ReadDir(dir) // a part from another source has none
	for _, entry := range entries {
		if entry.Type().IsRegular() && filepath.Ext(entry.Name()) == ".json" {
			record, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			records = append(records, record...)
		}
	}
	return records
}
