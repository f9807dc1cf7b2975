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

func (f *Flags) Set(name string, on bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	next := make(map[string]bool, len(f.values)+1)
	for key, value := range f.values {
		next[key] = value
	}
	next[name] = on
	f.values = next
}
