package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// Stored timings. Each roster has a file, which is a hint and no more: it can only steer the choice
// among variants, and each of those still takes its known-answer test in every process.

const (
	largestFile = 256 << 10
	// shelfLife is how long stored timings serve before a review takes them again.
	shelfLife = 7 * 24 * time.Hour
)

// record is what timing has shown of a variant.
type record struct {
	Profile profile // nil until timed
	Passes  int     // those that it has taken
	Kernels string  // a digest of the text that was timed
	// Unfinished is the start of the next pass. A short process may get no further.
	Unfinished profile `json:",omitempty"`
	// Starved says that in one of its passes the host was too slow to keep the GPU busy, or calls kept cutting in.
	Starved bool
	Retakes uint8 // how often that has made it start the passes again
	// Favoured says that it is the favourite, and has been ready.
	Favoured bool `json:",omitempty"`
}

// storedRoster is the content of a file.
type storedRoster struct {
	Key, Driver string
	Variants    map[string]record
}

// valid reports whether a record could have come from timings.
func (rec record) valid() bool {
	return rec.Profile.valid() && rec.Unfinished.valid() && 0 <= rec.Passes && rec.Passes <= len(passes) &&
		(len(rec.Profile) > 0 || rec.Profile == nil && rec.Passes == 0)
}

// file returns the path of the roster's file, or "" if timings are not kept, and the key in it. The
// driver is no part of the name, so that its updates leave no files behind.
func (r *roster) file() (path, key string) {
	l := r.link
	if l.engine.timings == "" || l.Info.Software {
		return "", ""
	}
	key = fmt.Sprintf("%s; %s; %s; %s; %+v; %t; %d", r.shape.Name(), r.method, l.Info.ID, l.Info.Name, l.Target, l.TryPortable, l.engine.memory)
	return filepath.Join(l.engine.timings, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(key)))), key
}

// restore takes from the roster's file whatever suits. Writing a variant's kernels takes too long
// for a first call, so their text is compared only in a review.
func (r *roster) restore() {
	path, key := r.file()
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return
	}
	var stored storedRoster
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &stored) != nil || stored.Key != key || stored.Driver != r.link.Info.Driver {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range r.variants {
		if rec := stored.Variants[v.Name]; rec.valid() && !v.Spare {
			v.record = rec
		}
	}
	if time.Since(info.ModTime()).Abs() > shelfLife {
		r.distrust()
	}
}

// checkKernels forgets v's timings if they are those of other kernels.
func (r *roster) checkKernels(v *variant, sample program.Sample) {
	if path, _ := r.file(); path == "" {
		return
	}
	text := sha256.New()
	for _, k := range stream.Kernels(sample.Build(v.Variant)) {
		source, _ := k.Source() // its test reports an error
		text.Write([]byte(source))
	}
	digest := fmt.Sprintf("%.16x", text.Sum(nil))
	r.mu.Lock()
	defer r.mu.Unlock()
	if v.Kernels != digest {
		v.record = record{Kernels: digest, Favoured: v.Favoured} // a race runs none of them
	}
}

// store replaces the roster's file at one stroke, since other processes may be reading it.
func (r *roster) store() error {
	path, key := r.file()
	if path == "" {
		return nil
	}
	r.storing.Lock()
	defer r.storing.Unlock()
	stored := storedRoster{Key: key, Driver: r.link.Info.Driver, Variants: map[string]record{}}
	for _, v := range r.variants {
		if rec := r.recordOf(v); rec.Profile != nil || rec.Unfinished != nil || rec.Favoured {
			stored.Variants[v.Name] = rec
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := cmp.Or(json.NewEncoder(file).Encode(stored), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
