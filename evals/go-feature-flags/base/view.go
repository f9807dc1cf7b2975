package flags

// Current returns all flags. The caller must not change the result.
func (f *Flags) Current() map[string]bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.values
}
