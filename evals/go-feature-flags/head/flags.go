package flags

import "sync"

type Flags struct {
	mu     sync.RWMutex
	values map[string]bool
}

func New() *Flags {
	return &Flags{values: map[string]bool{}}
}

func (f *Flags) Enabled(name string) bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.values[name]
}

// Set turns a flag on or off.
func (f *Flags) Set(name string, on bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.values[name] = on
}
