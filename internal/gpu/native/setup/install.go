package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// Options says what Install adds, and how.
type Options struct {
	Software bool      // also the Vulkan loader, SwiftShader and lavapipe
	Offline  bool      // use only what the system already has
	Log      io.Writer // told of each download before it starts
}

// A source fills the folder of one part, or says why it cannot.
type source func(ctx context.Context, dir string) error

type installer struct {
	Options
	cache    string
	archives string            // base URL of the upstream release
	sums     map[string]string // SHA-256 of each archive, by target
}

// Install adds to the cache whatever is missing, and replaces whatever is damaged. It is safe
// to run several at once.
func Install(ctx context.Context, opts Options) error {
	cache, err := Cache()
	if err != nil {
		return err
	}
	return (&installer{Options: opts, cache: cache, archives: releaseURL, sums: releaseSums}).run(ctx)
}

// A recipe says where a part comes from.
type recipe struct {
	part
	wanted  bool   // to be added if it is absent. A part that is present is always kept sound
	remedy  string // for the user, if all sources fail
	sources []source
}

func (in *installer) recipes() []recipe {
	software := in.Software && runtime.GOOS == "linux"
	return []recipe{
		{library, true, "set PKGPU_WGPU_LIBRARY to a copy of it",
			[]source{in.libraryFromConda, in.libraryFromRelease}},
		{loader, software && !systemHas(loaderName), "install your system's Vulkan loader, or micromamba",
			[]source{fromSystem(loaderName), in.fromConda("libvulkan-loader", linkFile(loaderName)), in.fromApt("libvulkan1", linkFile(loaderName))}},
		{swiftShader, software, "install Chromium, Chrome or Edge",
			[]source{swiftShaderFromBrowser, in.fromApt("chromium-common", driver(swiftShaderName))}},
		// conda-forge comes first: its lavapipe is years newer than many a system's.
		{lavapipe, software, "install micromamba, or your system's Mesa Vulkan drivers",
			[]source{in.fromConda("mesa-lavapipe", driver(lavapipeName)), fromSystem(lavapipeName), in.fromApt("mesa-vulkan-drivers", driver(lavapipeName))}},
	}
}

func (in *installer) run(ctx context.Context) error {
	if in.Log == nil {
		in.Log = io.Discard
	}
	if err := makeFolders(in.cache); err != nil {
		return err
	}
	if _, err := checkCache(in.cache); err != nil {
		return err
	}
	var failures []error
	for _, r := range in.recipes() {
		err := in.ensure(ctx, r)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil && r.part == library { // the rest is of no use without it
			return err
		}
		failures = append(failures, err)
	}
	if in.Software && runtime.GOOS != "linux" {
		return errors.New("software adapters are set up on Linux only (Windows has its own, named Basic Render Driver)")
	}
	return errors.Join(failures...)
}

// fault returns why a part has to be installed, or nil.
func (in *installer) fault(r recipe) error {
	_, err := r.locate(in.cache)
	if errors.Is(err, errAbsent) && !r.wanted {
		return nil
	}
	return err
}

// ensure adds or replaces a part. If there is no need it writes nothing, not even the lock, so a
// complete cache may be read-only or root's.
func (in *installer) ensure(ctx context.Context, r recipe) error {
	fault := in.fault(r)
	if fault == nil {
		return nil
	}
	task := "install " + r.folder
	if !errors.Is(fault, errAbsent) {
		task = fmt.Sprintf("repair %s (%v)", r.folder, fault)
	}
	lock := flock.New(filepath.Join(in.cache, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("cannot %s; ask the cache's owner to, or set PKGPU_CACHE to a folder that you can write to: %w", task, err)
	}
	defer func() { _ = lock.Unlock() }()
	if in.fault(r) == nil { // another set-up was ahead
		return nil
	}
	if err := in.install(ctx, r); err != nil {
		return fmt.Errorf("cannot %s; %s:\n%w", task, r.remedy, err)
	}
	return nil
}

// install tries the sources in order, each in a temporary folder. What is in the part's place goes
// only when its successor has passed the checks of a load.
func (in *installer) install(ctx context.Context, r recipe) error {
	draft := r.part
	draft.folder += ".partial"
	final, temporary := filepath.Join(in.cache, r.folder), filepath.Join(in.cache, draft.folder)
	defer func() { _ = os.RemoveAll(temporary) }()
	var failures []error
	for _, fill := range r.sources {
		if err := errors.Join(ctx.Err(), os.RemoveAll(temporary), os.Mkdir(temporary, 0o700)); err != nil {
			return err
		}
		err := fill(ctx, temporary)
		if err == nil && r.part == library {
			err = writeChecksum(filepath.Join(temporary, r.entry))
		}
		if err == nil {
			err = share(temporary)
		}
		if err == nil {
			_, err = draft.locate(in.cache)
		}
		if err == nil {
			return errors.Join(os.RemoveAll(final), os.Rename(temporary, final))
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// announce tells the user of a download, or forbids it.
func (in *installer) announce(what, from string) error {
	if in.Offline {
		return fmt.Errorf("%s is not downloaded from %s when offline", what, from)
	}
	_, err := fmt.Fprintf(in.Log, "downloading %s from %s into %s\n", what, from, in.cache)
	return err
}
