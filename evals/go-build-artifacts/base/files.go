package artifacts

import (
	"net/http"
	"path/filepath"
)

// Server publishes the results of public builds.
type Server struct {
	Root string
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, kind, id string) {
	switch kind {
	case "latest":
		http.ServeFile(w, r, filepath.Join(s.Root, "latest.tar.gz"))
	default:
		http.NotFound(w, r)
	}
}
