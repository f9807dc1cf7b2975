package flags

import (
	"fmt"
	"net/http"
)

func List(flags *Flags) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		for name, on := range flags.Current() {
			fmt.Fprintf(w, "%s=%t\n", name, on)
		}
	}
}

// Follow applies the changes that the control plane sends.
func Follow(flags *Flags, changes <-chan map[string]bool) {
	for change := range changes {
		for name, on := range change {
			flags.Set(name, on)
		}
	}
}
